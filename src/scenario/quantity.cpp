#include "scenario/quantity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/split.hpp>
#include <charconv>
#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

#include "core/constants.hpp"
#include "kickdrift/error.hpp"
#include "scenario/text.hpp"

namespace kickdrift {
namespace {

/// The size is in cgs and degrees. It has digits to spare, so that kpc is exactly 1000 pc.
struct Unit {
  std::string_view name;
  long double size = 1;
  Dimension dimension;
};

constexpr long double year = constants::myr_in_s / 1e6;
constexpr long double parsec = constants::parsec_in_cm;

constexpr std::array known_units{
    Unit{"Msun", constants::solar_mass_in_g, {.mass = 1}},
    Unit{"Mjup", constants::solar_mass_in_g / 1047.5655, {.mass = 1}},  // The IAU's nominal ones.
    Unit{"Mearth", constants::solar_mass_in_g / 332946.08, {.mass = 1}},
    Unit{"kg", 1e3, {.mass = 1}},
    Unit{"g", 1, {.mass = 1}},
    Unit{"cm", 1, {.length = 1}},
    Unit{"m", 1e2, {.length = 1}},
    Unit{"km", constants::km_in_cm, {.length = 1}},
    Unit{"Rsun", constants::solar_radius_in_cm, {.length = 1}},
    Unit{"au", constants::au_in_cm, {.length = 1}},
    Unit{"pc", parsec, {.length = 1}},
    Unit{"kpc", 1e3 * parsec, {.length = 1}},
    Unit{"s", 1, {.time = 1}},
    Unit{"min", 60, {.time = 1}},
    Unit{"h", 3600, {.time = 1}},
    Unit{"d", 86400, {.time = 1}},
    Unit{"yr", year, {.time = 1}},
    Unit{"kyr", 1e3 * year, {.time = 1}},
    Unit{"Myr", 1e6 * year, {.time = 1}},
    Unit{"Gyr", 1e9 * year, {.time = 1}},
    Unit{"mas", 1 / 3.6e6L, {.angle = 1}},
    Unit{"deg", 1, {.angle = 1}},
    Unit{"rad", 180 / std::numbers::pi_v<long double>, {.angle = 1}},
};

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  return boost::split(parts, text, [=](char c) { return c == separator; });
}

const Unit& named_unit(const std::string& name) {
  std::vector<std::string_view> names;
  for (const Unit& unit : known_units) {
    if (text::folded(unit.name) == name) return unit;
    names.push_back(unit.name);
  }
  throw InputError(fmt::format("'{}' is not a unit (the units are {}, and ratios of them)",
                               text::excerpt(name), fmt::join(names, ", ")));
}

/// One unit divided by any others, as in km/s/kpc, /Myr or Msun/pc3.
Unit compound_unit(std::string_view written) {
  Unit result;
  int power = 1;
  for (const std::string& part : split(written, '/')) {
    std::string name = text::folded(part);
    const bool is_cubed = power < 0 && name.ends_with('3');
    if (is_cubed) name.erase(name.size() - (name.ends_with("^3") ? 2 : 1));
    if (is_cubed) power = -3;
    if (power < 0 || (!name.empty() && name != "1")) {
      const auto& [_, size, dimension] = named_unit(name);
      result.size = power > 0 ? size : result.size / (is_cubed ? size * size * size : size);
      result.dimension.mass += power * dimension.mass;
      result.dimension.length += power * dimension.length;
      result.dimension.time += power * dimension.time;
      result.dimension.angle += power * dimension.angle;
    }
    power = -1;
  }
  return result;
}

/// Removes the number that `text` starts with, if it starts with one.
std::optional<double> take_number(std::string_view& text) {
  const char* first = text.data() + (text.starts_with('+') ? 1 : 0);
  double number = 0;
  const auto [end, error] = std::from_chars(first, text.data() + text.size(), number);
  if (error == std::errc::result_out_of_range) throw InputError("that number is out of range");
  if (error != std::errc{}) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

double finite(double number) {
  if (!std::isfinite(number)) throw InputError("must be finite");
  return number;
}

}  // namespace

Quantity parse_quantity(std::string_view text) {
  const std::string lower = text::folded(text);
  if (lower.empty()) throw InputError("needs a value");
  std::string_view rest = lower;
  const std::optional<double> number = take_number(rest);
  if (!number) return {1, lower};
  if (rest.starts_with(',')) {
    throw InputError("a number takes a decimal point and no commas");
  }
  if (rest.starts_with('/')) {
    std::string_view after = rest.substr(1);
    if (const auto divisor = take_number(after)) {
      return {finite(*number / *divisor), text::folded(after)};
    }
  }
  return {finite(*number), text::folded(rest)};
}

Dimension dimension_of(const Measure& measure) { return compound_unit(measure.unit).dimension; }

double convert(const Quantity& quantity, const Measure& measure) {
  const Unit from = compound_unit(quantity.unit);
  const Unit to = compound_unit(measure.unit);
  if (from.dimension != to.dimension) {
    throw InputError(fmt::format("must be {} with its unit, such as \"{} {}\"", measure.name,
                                 quantity.number, measure.unit));
  }
  return finite(static_cast<double>(quantity.number * (from.size / to.size)));
}

FileUnits parse_file_units(std::string_view text) {
  if (text::folded(text) == "nbody") return {};
  const std::vector<std::string> parts = split(text, ',');
  const auto size = [&](std::size_t k, const Measure& measure) {
    const Quantity quantity = parts.size() == 3 ? parse_quantity(parts[k]) : Quantity{};
    if (compound_unit(quantity.unit).dimension != dimension_of(measure) || quantity.number <= 0) {
      throw InputError(
          "must be nbody, or a mass, a length and a velocity in that order, as in Msun,pc,km/s");
    }
    return convert(quantity, measure);
  };
  return {true, size(0, measures::mass), size(1, measures::length), size(2, measures::velocity)};
}

double parse_duration(std::string_view text) {
  const Quantity quantity = parse_quantity(text);
  constexpr std::array<std::string_view, 4> units{"s", "min", "h", "d"};
  if (quantity.number < 0 || std::ranges::find(units, quantity.unit) == units.end()) {
    throw InputError("must be a duration with its unit, such as 90s, 5min, 23h or 2d");
  }
  return convert(quantity, {"a duration", "s"});
}

}  // namespace kickdrift
