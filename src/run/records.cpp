#include "run/records.hpp"

#include "analysis/clusters.hpp"
#include "analysis/mass_slope.hpp"
#include "analysis/remnants.hpp"
#include "analysis/tides.hpp"
#include "core/parallel.hpp"

namespace kickdrift {

double time_in_nbody(const UnitSystem& units, double time) {
  return units.run.physical ? units.run.from_clock(time) / units.henon.time() : time;
}

std::vector<Column> diagnostics_row(const Setup& setup, const Output& output, double energy_error) {
  std::vector<Column> row;
  const auto add = [&](std::string_view name, double value) {
    row.push_back({std::string(name), value});
  };
  add(LogFile::time_column, time_in_nbody(setup.units, output.when.time));
  if (setup.units.run.physical) add("time_myr", output.when.time);
  add("energy_error", energy_error);
  for (const auto& [name, value] : columns(output.diagnostics, setup.units.run)) add(name, value);
  add("bound_mass_function_slope",
      members_mass_slope(output.sample.stars, output.sample.lives, output.diagnostics.bound,
                         {setup.settings.slope_min_mass, setup.settings.slope_max_mass}));
  add("step", output.sample.tuning.step() * setup.timeline.dt);
  add("split_radius", output.sample.tuning.split_radius);
  add("exchanged_energy", output.sample.energy_gained());
  add("restored_energy", output.sample.restored_energy);
  add("work", output.sample.work.total);
  add("repeated_work", output.sample.work.repeated);
  add("removed_mass", output.sample.removed_mass);
  add("star_count", static_cast<double>(output.sample.stars.size()));
  if (setup.settings.detach_beyond) {
    add("detached_count",
        static_cast<double>(std::ranges::count(output.sample.tails.is_detached, 1)));
  }
  if (setup.arrival) {
    add("orbit_offset", output.miss.distance);
    add("orbit_offset_speed", output.miss.speed);
  }
  if (setup.population) {
    const Sample& sample = output.sample;
    add("stellar_evolution_energy", sample.exchanged.stellar_evolution);
    add("collision_energy", sample.exchanged.collisions);
    add("gravitational_wave_energy", sample.exchanged.relativity);
    if (setup.population->has_types()) {
      for (const auto& [name, value] :
           remnant_columns(sample.stars, sample.lives, output.diagnostics.bound)) {
        add(name, value);
      }
    }
  }
  return row;
}

std::vector<Cell> cells_of(std::span<const Column> row) {
  std::vector<Cell> cells;
  for (const auto& [name, value] : row) cells.push_back({name, digits_of(value)});
  return cells;
}

EventColumns event_columns(const Setup& setup) {
  return {setup.units.run.physical, setup.population != nullptr,
          [units = setup.units](double time) { return time_in_nbody(units, time); }};
}

void describe_run(const Setup& setup, Snapshot& snapshot) {
  snapshot.units = setup.units.run;
  snapshot.sun = setup.settings.sun;
  snapshot.henon = setup.units.henon;
  snapshot.softening = setup.settings.gravity.softening;
  snapshot.seed = setup.seed;
  snapshot.energy_scale = setup.energy_scale;
  snapshot.scenario = setup.scenario;
}

Snapshot snapshot_of(const Setup& setup, Output output) {
  StellarColumns stellar =
      stellar_columns(setup, output.sample.stars, output.sample.lives, output.when.time);
  Snapshot snapshot{.stars = std::move(output.sample.stars),
                    .stellar = std::move(stellar),
                    .time = output.when.time,
                    .centre = output.diagnostics.centre,
                    .potential = std::move(output.sample.potential),
                    .bound = std::move(output.diagnostics.bound),
                    .step = output.sample.steps};
  describe_run(setup, snapshot);
  return snapshot;
}

void add_surroundings(Snapshot& snapshot, const Diagnostics& measured, const Gravity& gravity) {
  const Particles& stars = snapshot.stars;
  const std::size_t count = gravity.has_field() ? stars.size() : 0;
  snapshot.external_potential.resize(count);
  snapshot.tidal_strength.resize(count);
  for_each_index(count, /*grain=*/512, [&](std::size_t i) {
    snapshot.external_potential[i] =
        field_potential(gravity.field, stars.origin.position, stars.position[i]);
    snapshot.tidal_strength[i] = tidal_strength(gravity.field, stars.origin, stars.position[i]);
  });
  Clusters clusters = find_clusters(stars, measured, gravity);
  if (!clusters.other_centres.empty()) snapshot.cluster = std::move(clusters.of_star);
}

StellarColumns stellar_columns(const Setup& setup, const Particles& stars,
                               std::span<const Life> lives, double time) {
  return setup.population ? setup.population->columns(lives, stars.ids, time) : StellarColumns{};
}

}  // namespace kickdrift
