#include "scenario/section.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/limits.hpp"
#include "scenario/text.hpp"

namespace kickdrift {
namespace {

/// Leaves room for cubes and products.
constexpr double largest_magnitude = 1e60;

Quantity quantity_of(const Value& value) {
  if (const auto* integer = value.as<std::int64_t>()) return {static_cast<double>(*integer), ""};
  if (const auto* real = value.as<double>(); real != nullptr && !std::isnan(*real)) {
    return {*real, ""};
  }
  const auto* text = value.as<std::string>();
  if (text == nullptr || text->find_first_of("0123456789") == std::string::npos) {
    throw InputError("must be a number");
  }
  return parse_quantity(*text);
}

Value value_of(double number, const Measure& measure, RunUnits units) {
  if (!units.physical || number == 0) return {number};
  return {fmt::format("{} {}", number, measure.unit)};
}

double henon_unit(const UnitSystem& units, const Measure& measure) {
  const Dimension power = dimension_of(measure);
  if (power == Dimension{.time = 1}) return units.run.to_clock(units.henon.time());
  if (power.angle != 0) throw InputError("an angle has no nbody unit");
  return std::pow(units.henon.mass, power.mass) * std::pow(units.henon.length, power.length) *
         std::pow(units.henon.time(), power.time);
}

double relaxation_unit(const UnitSystem& units, const Measure& measure) {
  if (measure.name != measures::time.name) {
    throw InputError(fmt::format("must be {}, and trh is a time", measure.name));
  }
  if (!units.relaxation_time) throw InputError("trh is defined only for 32 stars or more");
  return units.run.to_clock(*units.relaxation_time);
}

double in_run_units(const Quantity& quantity, const Measure& measure, const UnitSystem& units) {
  if (quantity.unit == "trh") return quantity.number * relaxation_unit(units, measure);
  if (quantity.unit.empty() && (!units.run.physical || quantity.number == 0))
    return quantity.number;
  if (!units.run.physical) {
    throw InputError(
        "this run has no physical units, so its values are bare numbers with G = 1 (a run is "
        "physical if cluster.half_mass_radius or cluster.units makes it so)");
  }
  if (quantity.unit == "nbody") {
    const double unit = henon_unit(units, measure);
    return quantity.number == 0 ? 0 : quantity.number * unit;  // The unit may not be known yet.
  }
  return convert(quantity, measure);
}

}  // namespace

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
  return fallback(name, value_of(value, measure, units_.run));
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

double Section::resolve(Value& value, const Measure& measure) const {
  const Quantity given = quantity_of(value);
  const double size = in_run_units(given, measure, units_);
  if (std::abs(size) > largest_magnitude || (size != 0 && std::abs(size) < 1 / largest_magnitude)) {
    throw InputError(
        fmt::format("its size must be from {} to {}", 1 / largest_magnitude, largest_magnitude));
  }
  if ((given.unit == "nbody" || given.unit == "trh") && !std::isnan(size)) {
    value = value_of(size, measure, units_.run);
  }
  return size;
}

double Section::quantity(std::string_view name, const Measure& measure) const {
  Value given = value(name);
  const double size = checked(name, [&] { return resolve(given, measure); });
  document_.put(key(name), given);
  return size;
}

double Section::positive(std::string_view name, const Measure& measure) const {
  if (written(name).number <= 0) refuse(name, "must be positive");
  return quantity(name, measure);
}

double Section::not_negative(std::string_view name, const Measure& measure) const {
  if (written(name).number < 0) refuse(name, "cannot be negative");
  return quantity(name, measure);
}

Vec3 Section::vector(std::string_view name, const Measure& measure) const {
  const auto* given = value(name).as<Value::List>();
  if (given == nullptr || given->size() != 3) refuse(name, "must be a list of three: x, y and z");
  Value::List list = *given;
  const Vec3 result = checked(name, [&] {
    return Vec3{resolve(list[0], measure), resolve(list[1], measure), resolve(list[2], measure)};
  });
  document_.put(key(name), {list});
  return result;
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
