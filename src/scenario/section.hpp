#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "core/henon_units.hpp"
#include "core/run_units.hpp"
#include "kickdrift/error.hpp"
#include "kickdrift/vec3.hpp"
#include "scenario/document.hpp"
#include "scenario/quantity.hpp"

namespace kickdrift {

/// What a scenario's values are turned into, and what `nbody` and `trh` stand for.
///
/// Until the stars exist their scales are NaN. That passes every rule written as a refusal, so a
/// scenario can be checked before a large cluster is made.
struct UnitSystem {
  static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

  RunUnits run;
  HenonUnits henon{unknown, unknown, unknown};
  std::optional<double> relaxation_time = unknown;  ///< In the run's units.
};

/// Reads the values of one table, by their types and rules. A value whose meaning depends on the
/// stars, and every default, is written back to the document in fixed units.
class Section {
 public:
  Section(Document& document, std::string table, UnitSystem units = {})
      : document_(document), table_(std::move(table)), units_(units) {}

  bool exists() const { return document_.has(table_); }
  bool has(std::string_view name) const { return document_.has(key(name)); }
  Section child(std::string_view name) const { return {document_, key(name), units_}; }
  const UnitSystem& units() const { return units_; }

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

  /// The value as written, for the few keys whose units follow rules of their own.
  Quantity written(std::string_view name) const;

  /// In the run's units, but times on the user's clock.
  double quantity(std::string_view name, const Measure& measure) const;
  double positive(std::string_view name, const Measure& measure) const;
  double not_negative(std::string_view name, const Measure& measure) const;
  Vec3 vector(std::string_view name, const Measure& measure) const;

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
  double resolve(Value& value, const Measure& measure) const;

  Document& document_;
  std::string table_;
  UnitSystem units_;
};

}  // namespace kickdrift
