#include "bench/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "bench/timing.hpp"
#include "core/flat.hpp"
#include "core/thresholds.hpp"
#include "dynamics/driver.hpp"
#include "dynamics/integrators.hpp"
#include "kernels/cpu/baseline_loop.hpp"
#include "kernels/reference.hpp"
#include "kickdrift/error.hpp"
#include "run/run.hpp"
#include "scenario/built_in.hpp"

namespace kickdrift {
namespace {

constexpr double softening = 0.01;
constexpr double dt = 1.0 / 1024;
constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();

double interactions_in(const Particles& stars) { return stars.size() * (stars.size() - 1.0); }

double verified_error(const Particles& stars, const Gravity& gravity, std::span<const Vec3> forces,
                      const std::optional<Shell>& shell = {}) {
  constexpr std::size_t affordable_pairs = 1U << 21U;
  const std::size_t sample = std::max<std::size_t>(affordable_pairs / stars.size(), 16);
  const ForceError error = compare_with_reference(stars, gravity, forces, sample, shell);
  if (error.acceptable()) return error.relative;
  throw AccuracyError(
      fmt::format("the {} forces on {} stars are wrong: at row {} the error is {:.2g} times what "
                  "rounding allows",
                  name_of(gravity.precision), stars.size(), error.star, error.of_tolerance));
}

/// A back end whose forces are known to be right, with a clock on its team.
struct Subject {
  Subject(Hardware hardware, const Particles& stars, const Gravity& gravity,
          const std::optional<Shell>& shell = {})
      : team(std::make_shared<TimedTeam>(*hardware.team)) {
    hardware.team = team;
    backend = make_backend(hardware, stars, gravity);
    row.n = stars.size();
    row.precision = gravity.precision;
    row.force_error = verified_error(stars, gravity, first_forces(*backend, stars, shell), shell);
    if (hardware.processor == Processor::cuda) {
      row.shape = hardware.shape.value_or(default_shape(stars.size(), gravity.precision));
    }
  }

  BenchRow finish() {
    row.memory_bytes = backend->memory_bytes();
    row.team_share = team->share_in_sums();
    return row;
  }

  std::shared_ptr<TimedTeam> team;
  std::unique_ptr<Backend> backend;
  BenchRow row;
};

double binary_fraction_of(BenchCluster cluster) {
  return cluster == BenchCluster::young ? 0.3 : cluster == BenchCluster::binaries ? 0.5 : 0;
}

/// The scenario `young`, or `plummer` without softening. It has no output within the time that is
/// measured.
Setup collisional_setup(const Hardware& hardware, std::size_t n, BenchCluster cluster,
                        Precision precision) {
  const char* far = cluster == BenchCluster::young ? "'1000 Myr'" : "1000";
  std::vector<std::string> settings{
      fmt::format("cluster.n={}", n), fmt::format("gravity={{precision='{}'}}", name_of(precision)),
      fmt::format("run.end={}", far),
      fmt::format("output={{snapshot_every={0}, diagnostics_every={0}}}", far)};
  if (cluster != BenchCluster::plummer) {
    settings.push_back(fmt::format("cluster.binaries.fraction={}", binary_fraction_of(cluster)));
  }
  return set_up(open_scenario(name_of(cluster)).with(settings), hardware);
}

void take_interval(Run& run) {
  const double end = run.status().steps + thresholds::steps_per_interval;
  while (run.status().steps < end) run.advance(1);
}

/// Times a run for about a second. A batch is as long as the first of the
/// guard's intervals, so that it pays for its own energy sum, processes and repeats.
void time_run(const Setup& setup, const Hardware& hardware, TimedTeam& team, BenchRow& row) {
  constexpr int most_batches = 16;
  constexpr double enough_seconds = 1;
  Run run(setup, hardware);
  run.advance(0);
  *setup.times = {};
  std::vector<double> step_rates;
  std::vector<double> interaction_rates;
  double total_seconds = 0;
  for (int k = 0; k < most_batches && total_seconds < enough_seconds; ++k) {
    const RunStatus before = run.status();
    const std::uint64_t evaluations = setup.times->sum_count;
    const double seconds = team.time([&] { take_interval(run); });
    total_seconds += seconds;
    step_rates.push_back((run.status().steps_taken - before.steps_taken) / seconds);
    interaction_rates.push_back((setup.times->sum_count - evaluations) *
                                interactions_in(setup.stars) / seconds);
  }
  row.steps_per_second = spread_of(step_rates);
  row.interactions_per_second = spread_of(interaction_rates);
  row.memory_bytes = run.backend().memory_bytes() + setup.times->memory_bytes;
  NestedFigures& figures = row.nested.value();
  const auto duration = [&] {
    return setup.units.run.from_clock(run.status().time) / setup.units.henon.time();
  };
  figures.seconds_per_time_unit = total_seconds / duration();
  const double sums = setup.times->sums;
  const double search = setup.times->search;
  const double all = std::max(total_seconds, sums + search);
  figures.shares = {sums / all, search / all, 1 - (sums + search) / all};
  if (figures.cluster == BenchCluster::young && hardware.processor == Processor::cpu &&
      team.share().count == 1) {
    CriticalPath path;
    take_interval(run);
    figures.path = path.so_far();
  }
  figures.duration = duration();
  run.aim_at(run.status().time);
  run.advance(never);
  figures.energy_error = run.status().largest_energy_error;
}

}  // namespace

BenchRow time_fixed_steps(const Hardware& hardware, const Particles& stars, Precision precision,
                          const std::string& integrator) {
  Subject subject(hardware, stars, {.softening = softening, .precision = precision});
  Backend& backend = *subject.backend;
  const Integrator& row = *find_integrator(integrator);
  const Stepping stepping{.dt = dt};
  const auto method = row.make(backend, *row.recipe, stepping);
  Driver driver({*method, backend.gravity(), stepping, {}, {}}, stars);
  double evaluations_per_step = 0;
  subject.row.integrator = integrator;
  subject.row.steps_per_second = time_steps(*subject.team, [&](std::uint64_t steps) {
    const std::uint64_t before = backend.force_evaluations();
    driver.advance({.step = never}, steps);
    backend.synchronize();
    evaluations_per_step = static_cast<double>(backend.force_evaluations() - before) / steps;
  });
  subject.row.interactions_per_second =
      evaluations_per_step * interactions_in(stars) * subject.row.steps_per_second;
  return subject.finish();
}

BenchRow time_nested(Hardware hardware, std::size_t n, BenchCluster cluster, Precision precision) {
  hardware.is_automatic = false;
  Setup setup = collisional_setup(hardware, n, cluster, precision);
  Particles rounded = setup.stars;
  rounded.position_low.clear();
  Subject subject(hardware, rounded, setup.settings.gravity,
                  Shell{setup.settings.split_radius.value()});
  subject.backend.reset();
  hardware.team = subject.team;
  BenchRow& row = subject.row;
  row.integrator = "nested";
  row.nested = {.cluster = cluster, .binary_fraction = binary_fraction_of(cluster)};

  BackendTimes times;
  setup.times = &times;
  time_run(setup, hardware, *subject.team, row);
  row.team_share = subject.team->share_in_sums();
  return row;
}

BenchRow time_baseline(Hardware hardware, const Particles& stars, Precision precision) {
  if (hardware.processor == Processor::cuda) {
    hardware.shape = classic_shape;
    BenchRow row = time_fixed_steps(hardware, stars, precision, "leapfrog");
    row.is_baseline = true;
    return row;
  }
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> z;
  for (const Vec3& position : stars.position) {
    x.push_back(position.x);
    y.push_back(position.y);
    z.push_back(position.z);
  }
  std::vector<Vec3> forces(stars.size());
  const cpu::BaselineArrays arrays{x.data(),
                                   y.data(),
                                   z.data(),
                                   stars.mass.data(),
                                   as_doubles(forces).data(),
                                   static_cast<int>(stars.size())};
  TimedTeam team(*hardware.team);
  BenchRow row{.n = stars.size(), .integrator = "leapfrog", .is_baseline = true};
  row.steps_per_second = time_steps(team, [&](std::uint64_t steps) {
    for (; steps > 0; --steps) cpu::baseline_loop(arrays, softening);
  });
  row.interactions_per_second = interactions_in(stars) * row.steps_per_second;
  row.memory_bytes = 7 * sizeof(double) * stars.size();
  row.force_error = verified_error(stars, {.softening = softening}, forces);
  return row;
}

}  // namespace kickdrift
