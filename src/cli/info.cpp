#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "analysis/neighbours.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/flag_values.hpp"
#include "run/advice.hpp"
#include "run/inspect.hpp"

namespace kickdrift::cli {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(Vec3 v) { return {v.x, v.y, v.z}; }

/// What is not defined is null.
std::string as_json(const Inspection& found, const std::optional<ClosestPair>& closest) {
  const Snapshot& snapshot = found.loaded.snapshot;
  const Diagnostics& measured = found.measurement.diagnostics;
  const std::vector<std::uint64_t>& ids = snapshot.stars.ids;
  Json json{{"file", found.file.string()},
            {"format", found.loaded.format},
            {"units", snapshot.units.physical ? "Msun,pc,km/s" : "nbody"},
            {"time", snapshot.time},
            {"n", ids.size()},
            {"total_mass", measured.total_mass},
            {"softening", snapshot.softening},
            {"potential_energy_is_estimate", found.measurement.is_estimate},
            {"centre", json_of(measured.centre.position)},
            {"origin", json_of(measured.origin.position)},
            {"relaxation_time", snapshot.units.to_clock(measured.relaxation_time.value_or(NAN))},
            {"closest_pair", nullptr}};
  if (closest) {
    json["closest_pair"] = {{"ids", {ids[closest->first], ids[closest->second]}},
                            {"distance", closest->distance}};
  }
  for (const auto& [name, value] : columns(measured, snapshot.units)) {
    json[name] = name.ends_with("_count") ? Json(static_cast<std::uint64_t>(value)) : Json(value);
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string as_text(const Inspection& found, const std::optional<ClosestPair>& closest) {
  const Snapshot& snapshot = found.loaded.snapshot;
  const Diagnostics& measured = found.measurement.diagnostics;
  const RunUnits units = snapshot.units;
  const char* length = units.length_label();
  const char* energy = units.physical ? " Msun km2/s2" : "";
  std::string text = fmt::format("{}: {}, in {}\n", found.file.string(), found.loaded.format,
                                 units.physical ? "Msun, pc and km/s" : "nbody units (G = 1)");
  const auto line = [&](std::string_view name, const std::string& value) {
    text += fmt::format("  {:<22} {}\n", name, value);
  };
  const auto number = [&](std::string_view name, double value, std::string_view unit = "") {
    if (!std::isnan(value)) line(name, fmt::format("{:.8g}{}", value, unit));
  };
  const auto place = [&](std::string_view name, Vec3 v) {
    line(name, fmt::format("({:.8g}, {:.8g}, {:.8g}){}", v.x, v.y, v.z, length));
  };
  number("time", snapshot.time, units.clock_label());
  number("n", snapshot.stars.size());
  number("total_mass", measured.total_mass, units.mass_label());
  number("kinetic_energy", measured.kinetic_energy, energy);
  number(
      "potential_energy", measured.potential_energy,
      energy + std::string(found.measurement.is_estimate ? " (an estimate; --exact sums it)" : ""));
  if (snapshot.softening > 0) number("softening", snapshot.softening, length);
  if (measured.external_energy != 0) number("external_energy", measured.external_energy, energy);
  // In a tide these two say little of the cluster itself.
  const std::string of_all =
      measured.bound_mass < 0.9 * measured.total_mass ? " (with the escapers)" : "";
  number("virial_ratio", measured.virial_ratio, of_all);
  if (measured.origin != PhasePoint{}) place("origin", measured.origin.position);
  place("centre", measured.centre.position);
  number("core_radius", measured.core_radius, length);
  number("half_mass_radius", measured.half_mass_radius, length + of_all);
  number("jacobi_radius", measured.jacobi_radius, length);
  number("velocity_dispersion", measured.velocity_dispersion, units.physical ? " km/s" : "");
  number("bound_count", measured.bound_count);
  number("bound_mass", measured.bound_mass, units.mass_label());
  number("bound_half_mass_radius", measured.bound_half_mass_radius, length);
  number("bound_virial_ratio", measured.bound_virial_ratio);
  number("relaxation_time", units.to_clock(measured.relaxation_time.value_or(NAN)),
         units.clock_label());
  if (closest) {
    number("closest_pair", closest->distance,
           fmt::format("{}, stars {} and {}", length, snapshot.stars.ids[closest->first],
                       snapshot.stars.ids[closest->second]));
  }
  number("binary_count", measured.binaries.size());
  if (!measured.binaries.empty()) number("hardest_binary_kt", measured.hardest_binary_kt);
  return text;
}

}  // namespace

void info_command(const Options& options, const Machine& machine) {
  const Inspection found = inspect(options.input, file_units(options), options.columns,
                                   {machine.hardware, options.exact}, Order::any);
  const Particles& stars = found.loaded.snapshot.stars;
  Console console(options, machine);
  for (const std::string& warning : found.loaded.warnings) console.warning(warning);
  if (!found.loaded.is_own) advise_on_virial_ratio(stars, found.measurement.diagnostics, console);
  if (options.json && found.measurement.is_estimate)
    console.note("W is an estimate; --exact sums it");
  const std::optional<ClosestPair> closest =
      count_massive(stars) == stars.size() ? found.measurement.diagnostics.closest_massive_pair
                                           : closest_pair(stars);
  print_result(options.json ? as_json(found, closest) : as_text(found, closest));
}

}  // namespace kickdrift::cli
