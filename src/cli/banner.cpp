#include "cli/banner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/version.hpp"

namespace kickdrift::cli {
namespace {

std::string stars_line(const Setup& setup) {
  const RunUnits units = setup.units.run;
  std::string line = fmt::format("N = {}", setup.stars.size());
  if (const std::optional<Diagnostics>& start = setup.at_start) {
    line += fmt::format(", mass {:.6g}{}", start->total_mass, units.mass_label());
    if (!start->binaries.empty()) line += fmt::format(", binaries: {}", start->binaries.size());
  }
  return line;
}

std::string members_line(const Diagnostics& start, RunUnits units) {
  if (start.bound_mass == 0) return "none";
  std::string line =
      fmt::format("{}, mass {:.6g}{}", start.bound_count, start.bound_mass, units.mass_label());
  if (!std::isfinite(start.bound_virial_ratio)) return line;
  return fmt::format("{}, half-mass radius {:.4g}{}, virial ratio {:.4g}", line,
                     start.bound_half_mass_radius, units.length_label(), start.bound_virial_ratio);
}

std::string units_line(const UnitSystem& units) {
  std::string line = "unit-free, with G = 1";
  if (units.run.physical) {
    line = fmt::format("Msun, pc, km/s and Myr; nbody = {:.4g} pc and {:.4g} Myr",
                       units.henon.length, units.run.to_clock(units.henon.time()));
  }
  if (!units.relaxation_time) return line;
  return fmt::format("{}; trh = {:.4g}{}", line, units.run.to_clock(*units.relaxation_time),
                     units.run.clock_label());
}

std::string method_line(const Setup& setup) {
  const Settings& settings = setup.settings;
  const RunUnits units = setup.units.run;
  return fmt::format(
      "{}, dt = {:.6g}{}, {}, {} precision", settings.integrator->name, setup.timeline.dt,
      units.clock_label(),
      settings.integrator->is_collisional
          ? fmt::format("changeover radius {:.3g}{}, tolerance {:g}", settings.split_radius.value(),
                        units.length_label(), settings.tolerance.value())
          : fmt::format("softening {:.4g}{}", settings.gravity.softening, units.length_label()),
      name_of(settings.gravity.precision));
}

std::string physics_line(const StellarSettings& settings) {
  std::vector<std::string> parts;
  if (settings.evolves) {
    parts.push_back(fmt::format("stellar evolution at Z = {:g}", settings.model.metallicity));
  }
  if (settings.close_physics.collisions) parts.emplace_back("collisions");
  if (settings.close_physics.relativity) parts.emplace_back("relativity");
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

std::string banner(const Setup& setup, const Machine& machine,
                   const std::filesystem::path& folder) {
  std::string text = fmt::format("kickdrift {}\n", version);
  const auto add = [&](std::string_view name, const std::string& line) {
    text += fmt::format("  {:<11} {}\n", name, line);
  };
  const Timeline& timeline = setup.timeline;
  const RunUnits units = setup.units.run;
  const Machine cpu{{.team = machine.hardware.team}, machine.threads};
  add("back end", setup.spares_gpu ? cpu.description() + "; faster than a GPU for so few stars"
                                   : machine.description());
  add("stars", stars_line(setup));
  if (setup.at_start) add("members", members_line(*setup.at_start, units));
  add("units", units_line(setup.units));
  if (const PhasePoint& origin = setup.stars.origin; origin != PhasePoint{}) {
    add("origin",
        fmt::format("({:.6g}, {:.6g}, {:.6g}){}, following the cluster", origin.position.x,
                    origin.position.y, origin.position.z, units.length_label()));
  }
  add("integrator", method_line(setup));
  if (setup.population) add("physics", physics_line(setup.settings.stellar));
  add("time", fmt::format("{0:g} to {1:g}{4}, snapshots every {2:g}{4}, diagnostics every {3:g}{4}",
                          timeline.start, timeline.end, timeline.snapshot_every,
                          timeline.diagnostics_every, units.clock_label()));
  add("output", folder.string());
  return text;
}

}  // namespace kickdrift::cli
