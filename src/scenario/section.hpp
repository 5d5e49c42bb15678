#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "kickdrift/error.hpp"
#include "scenario/amount.hpp"
#include "scenario/document.hpp"
#include "scenario/quantity.hpp"

namespace kickdrift {

/// Reads the values of one table, by their types and rules. Every default that it uses is written
/// to the document.
class Section {
 public:
  Section(Document& document, std::string table, RunUnits units = {})
      : document_(document), table_(std::move(table)), units_(units) {}

  bool exists() const { return document_.has(table_); }
  bool has(std::string_view name) const { return document_.has(key(name)); }
  Section child(std::string_view name) const { return {document_, key(name), units_}; }
  Section in_units(RunUnits units) const { return {document_, table_, units}; }
  RunUnits units() const { return units_; }
  const std::string& name() const { return table_; }
  const std::filesystem::path& home() const { return document_.home(); }
  std::string subject(std::string_view name) const { return document_.subject(key(name)); }

  /// The tables of this name, as [[field]].
  std::vector<Section> repeats() const;

  /// Gives the key a value unless it has one. All the readers below require one.
  Section& fallback(std::string_view name, Value value);
  Section& fallback(std::string_view name, double value, const Measure& measure);

  const Value& value(std::string_view name) const;
  bool flag(std::string_view name) const;
  std::string text(std::string_view name) const;
  std::filesystem::path path(std::string_view name) const;
  std::uint64_t integer(std::string_view name, std::uint64_t min, std::uint64_t max) const;

  /// A pure number, which may be infinite.
  double number(std::string_view name) const;
  double number_between(std::string_view name, double min, double max) const;

  /// An angle, in any kind of run. A bare one is in degrees, as in every catalogue.
  double degrees(std::string_view name, double min, double max) const;

  /// The value as written, for the few keys whose units follow rules of their own.
  Quantity written(std::string_view name) const;

  Amount quantity(std::string_view name, const Measure& measure) const;
  Amount positive(std::string_view name, const Measure& measure) const;
  Amount not_negative(std::string_view name, const Measure& measure) const;
  VectorAmount vector(std::string_view name, const Measure& measure) const;

  /// One value or a list of them, in the unit of `measure`. Without one they are bare numbers.
  std::vector<double> sizes(std::string_view name, const Measure* measure) const;

  /// The position in `names` of the key's text, in any letter case.
  std::size_t choice(std::string_view name, const std::vector<std::string_view>& names) const;

  /// The row of `table` whose `name` member is the key's text.
  template <class Table>
  const auto& row(std::string_view name, const Table& table) const {
    std::vector<std::string_view> names(std::size(table));
    std::ranges::transform(table, names.begin(), [](const auto& each) { return each.name; });
    return table[choice(name, names)];
  }

  [[noreturn]] void refuse(std::string_view name, std::string_view rule) const {
    document_.refuse(key(name), rule);
  }

  /// Runs `read`, and puts the key and its place before the rule of any InputError.
  template <class Read>
  auto checked(std::string_view name, const Read& read) const {
    try {
      return read();
    } catch (const InputError& error) {
      refuse(name, error.what());
    }
  }

 private:
  std::string key(std::string_view name) const {
    return name.empty() ? table_ : table_ + '.' + std::string(name);
  }
  Amount amount_of(std::string_view name, const Value& given, const Measure& measure) const;

  Document& document_;
  std::string table_;
  RunUnits units_;
};

}  // namespace kickdrift
