#include "scenario/section.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/limits.hpp"
#include "scenario/text.hpp"

namespace kickdrift {

std::vector<Section> Section::repeats() const {
  std::vector<Section> sections;
  for (std::size_t index = 0; index < limits::repeated_tables; ++index) {
    Section each(document_, fmt::format("{}[{}]", table_, index), units_);
    if (each.exists()) sections.push_back(each);
  }
  return sections;
}

Section& Section::fallback(std::string_view name, Value value) {
  if (!has(name)) document_.put(key(name), std::move(value));
  return *this;
}

Section& Section::fallback(std::string_view name, double value, const Measure& measure) {
  return fallback(name, value_of(value, measure, units_));
}

const Value& Section::value(std::string_view name) const {
  const Value* found = document_.take(key(name));
  if (found == nullptr) refuse(name, "is required");
  return *found;
}

bool Section::flag(std::string_view name) const {
  const bool* found = value(name).as<bool>();
  if (found == nullptr) refuse(name, "must be true or false");
  return *found;
}

std::string Section::text(std::string_view name) const {
  const auto* found = value(name).as<std::string>();
  if (found == nullptr || found->empty() || found->find('\0') != std::string::npos) {
    refuse(name, "must be some text in quotes");
  }
  return *found;
}

std::filesystem::path Section::path(std::string_view name) const {
  const std::filesystem::path relative = text(name);
  std::filesystem::path whole = document_.folder_of(key(name)) / relative;
  document_.put(key(name), {std::filesystem::absolute(whole).string()});
  return whole;
}

std::uint64_t Section::integer(std::string_view name, std::uint64_t min, std::uint64_t max) const {
  const auto* exact = value(name).as<std::int64_t>();
  const long double found = exact != nullptr ? static_cast<long double>(*exact) : number(name);
  if (found < min || found > max || found != std::floor(found)) {
    refuse(name, fmt::format("must be a whole number from {} to the limit of {}", min, max));
  }
  return static_cast<std::uint64_t>(found);
}

Quantity Section::written(std::string_view name) const {
  const Value& given = value(name);
  return checked(name, [&] { return quantity_of(given); });
}

double Section::number(std::string_view name) const {
  const auto* word = value(name).as<std::string>();
  if (word != nullptr && text::folded(*word) == "inf") return HUGE_VAL;
  const Quantity found = written(name);
  if (!found.unit.empty()) refuse(name, "must be a number with no unit");
  return found.number;
}

double Section::number_between(std::string_view name, double min, double max) const {
  const double found = number(name);
  if (found < min || found > max) refuse(name, fmt::format("must be from {} to {}", min, max));
  return found;
}

double Section::degrees(std::string_view name, double min, double max) const {
  const Quantity given = written(name);
  const double found = given.unit.empty()
                           ? given.number
                           : checked(name, [&] { return convert(given, measures::angle); });
  if (found < min || found > max) refuse(name, fmt::format("must be from {} to {} deg", min, max));
  return found;
}

Amount Section::amount_of(std::string_view name, const Value& given, const Measure& measure) const {
  Amount amount(given, measure, units_, document_.subject(key(name)));
  if (amount.is_relative()) document_.note_relative(key(name), measure);
  return amount;
}

Amount Section::quantity(std::string_view name, const Measure& measure) const {
  return amount_of(name, value(name), measure);
}

Amount Section::positive(std::string_view name, const Measure& measure) const {
  if (written(name).number <= 0) refuse(name, "must be positive");
  return quantity(name, measure);
}

Amount Section::not_negative(std::string_view name, const Measure& measure) const {
  if (written(name).number < 0) refuse(name, "cannot be negative");
  return quantity(name, measure);
}

VectorAmount Section::vector(std::string_view name, const Measure& measure) const {
  const auto* given = value(name).as<Value::List>();
  if (given == nullptr || given->size() != 3) refuse(name, "must be a list of three: x, y and z");
  const auto component = [&](std::size_t k) { return amount_of(name, given->at(k), measure); };
  return {{component(0), component(1), component(2)}};
}

std::vector<double> Section::sizes(std::string_view name, const Measure* measure) const {
  const Value& given = value(name);
  const auto* list = given.as<Value::List>();
  std::vector<double> found;
  for (const Value& each : list != nullptr ? std::span(*list) : std::span(&given, 1)) {
    const Quantity quantity = checked(name, [&] { return quantity_of(each); });
    if (measure == nullptr && !quantity.unit.empty()) refuse(name, "must have no unit");
    found.push_back(measure == nullptr || quantity.number == 0
                        ? quantity.number
                        : checked(name, [&] { return convert(quantity, *measure); }));
    if (!std::isfinite(found.back())) refuse(name, "must be finite");
  }
  return found;
}

std::size_t Section::choice(std::string_view name,
                            const std::vector<std::string_view>& names) const {
  // People write power-law as readily as power_law.
  const auto loosely = [](std::string_view word) {
    std::string lower = text::folded(word);
    std::ranges::replace_if(
        lower, [](char c) { return c == '_' || c == ' '; }, '-');
    return lower;
  };
  const auto* word = has(name) ? value(name).as<std::string>() : nullptr;
  const auto found =
      word == nullptr ? names.end() : std::ranges::find(names, loosely(*word), loosely);
  if (found == names.end()) refuse(name, fmt::format("must be one of {}", fmt::join(names, ", ")));
  document_.put(key(name), {std::string(*found)});
  return found - names.begin();
}

}  // namespace kickdrift
