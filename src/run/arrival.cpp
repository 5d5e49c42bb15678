#include "run/arrival.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/plain_file.hpp"
#include "io/log_file.hpp"
#include "processes/processes.hpp"

namespace kickdrift {
namespace {

/// Times nearer to 0 than this share of the rewind differ from it by rounding.
constexpr double rounding_of_time = 1e-9;

/// Stars that were put by hand, or apart from the orbit, are not meant to end on it.
bool is_cluster_on_orbit(const InitialState& state) {
  const Diagnostics& cluster = state.measurement.diagnostics;
  return count_massive(state.stars) >= 16 &&
         norm(cluster.centre.position) <= cluster.lagrangian_radii.back();
}

}  // namespace

void start_on_orbit(InitialState& state, Document& document) {
  const Settings& settings = state.settings;
  const GalacticOrbit& orbit = settings.orbit.value();
  const Diagnostics& cluster = state.measurement.diagnostics;
  Satellite satellite;
  if (settings.has_friction) {
    satellite = {settings.gravity.constant * cluster.bound_mass, cluster.bound_half_mass_radius};
  }
  state.stars.origin = follow_orbit(orbit.at_time_zero, settings.gravity, satellite);
  if (!orbit.rewind) return;

  Section keys(document, "cluster.orbit");
  if (!keys.fallback("arrive", {is_cluster_on_orbit(state)}).flag("arrive")) return;
  if (satellite.gm == 0) return;
  const RunUnits units = state.units.run;
  document.put("automatic.friction_mass", value_of(cluster.bound_mass, measures::mass, units));
  document.put("automatic.friction_radius",
               value_of(cluster.bound_half_mass_radius, measures::length, units));
}

std::optional<Arrival> Arrival::of(Document& document, const Settings& settings, RunUnits units) {
  const Section orbit(document, "cluster.orbit");
  if (!orbit.has("arrive") || !orbit.flag("arrive") || settings.start == 0) return std::nullopt;
  Satellite satellite;
  if (const Section stored(document, "automatic", units); stored.has("friction_mass")) {
    satellite = {
        settings.gravity.constant * stored.positive("friction_mass", measures::mass).in({units}),
        stored.not_negative("friction_radius", measures::length).in({units})};
  }
  Arrival arrival;
  arrival.path_ =
      std::make_shared<GalacticPath>(settings.orbit.value().at_time_zero, settings.gravity,
                                     settings.gravity.history.start, satellite);
  arrival.units_ = units;
  arrival.rewind_ = -settings.start;
  return arrival;
}

Miss Arrival::correct(double time, Sample& sample, Diagnostics& measured,
                      const Gravity& gravity) const {
  const bool is_today = std::abs(time) <= rounding_of_time * rewind_;
  if ((time > 0 && !is_today) || time < -rewind_ || !has_centre(measured)) return {};
  PhasePoint& origin = sample.stars.origin;
  const PhasePoint wanted = orbit_at(is_today ? 0 : time);
  const Vec3 shift = wanted.position - origin.position - measured.centre.position;
  const Vec3 kick = wanted.velocity - origin.velocity - measured.centre.velocity;
  if (is_today) {
    origin = {origin.position + shift, origin.velocity + kick};
    const double before = measured.total_energy;
    measured = measure(sample.stars, sample.potential, gravity, sample.tails.is_detached);
    sample.exchanged.friction += measured.total_energy - before;
  }
  return {norm(shift), norm(kick)};
}

std::string describe_arrival(const RunFolder& folder, RunUnits units) {
  const auto column = [&](std::string_view name) {
    return LogFile::read_column(folder.diagnostics(), name);
  };
  const std::vector<double> time = column(LogFile::time_column);
  const std::vector<double> distance = column("orbit_offset");
  const std::vector<double> speed = column("orbit_offset_speed");
  if (distance.empty() || time.back() != 0) return "";
  if (std::isnan(distance.back())) {
    return "No cluster is left at time 0, so its stars are not moved to the observed place\n";
  }

  const std::vector<std::string> lines = lines_of_file(folder.events());
  const std::vector<double> speeds = LogFile::read_column(folder.events(), "speed");
  int kicks = 0;
  double squares = 0;
  for (std::size_t row = 0; row < speeds.size(); ++row) {
    if (lines.at(row + 1).find(",steering,") == std::string::npos) continue;
    ++kicks;
    squares += speeds[row] * speeds[row];
  }
  const char* unit = units.physical ? " km/s" : "";
  const std::string steering =
      kicks == 0 ? ""
                 : fmt::format("{} kick{} of {:.2g}{} rms, and ", kicks, kicks == 1 ? "" : "s",
                               std::sqrt(squares / kicks), unit);
  return fmt::format("Brought to the observed place by {}a last move of {:.2g}{} and {:.2g}{}\n",
                     steering, distance.back(), units.length_label(), speed.back(), unit);
}

}  // namespace kickdrift
