// The stars and the log depend on the scenario's physics, and on nothing else. A new process joins
// by adding its keys to `physics_of`.
#include <fmt/core.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <bit>
#include <random>
#include <set>

#include "dynamics/ladder/nested.hpp"
#include "run/support.hpp"

namespace kickdrift::run_test {
namespace {

/// Small clusters that lose stars quickly, some with one step for all, and some in a galaxy.
/// The last seeds add a bar, friction and gas.
Keys physics_of(int seed) {
  Keys keys{"cluster={model='plummer',n=30,half_mass_radius='0.3 pc'}",
            fmt::format("cluster.seed={}", seed),
            "cluster.imf={kind='kroupa',min='0.3 Msun',max='20 Msun'}",
            "escapers.remove_beyond=0.8 pc",
            "run.stop_at_bound_fraction=0.2",
            "run.max_energy_error=inf"};
  if (seed % 2 == 1) {
    keys = keys + Keys{"field={kind='logarithmic',circular_velocity='200 km/s'}",
                       "cluster.orbit.position=['900 pc',0,0]",
                       "cluster.orbit.velocity=[0,'150 km/s','20 km/s']"};
  }
  if (seed > 5) {
    keys = keys + Keys{"gravity.dynamical_friction=true",
                       "field[1]={kind='bar',radius='1 kpc',pattern_speed='50 km/s/kpc',"
                       "reference_radius='1 kpc',strength=0.1}",
                       "cluster.gas={efficiency=0.7,delay='0.503 Myr',timescale='0.1 Myr'}"};
  }
  if (seed % 5 == 1) keys.emplace_back("escapers.detach_beyond=0.6 pc");
  if (seed % 3 == 2) {
    const Recipe& recipe = recipes()[std::size_t{5} * (seed / 3) % recipes().size()];
    return keys + Keys{"gravity.softening=0.05 pc", "cluster.virial_ratio=0.9", "run.dt=0.01 Myr",
                       fmt::format("run.integrator={}", recipe.name)};
  }
  return keys + Keys{
                    "cluster.binaries={fraction=0.7,min_semi_major_axis='500 au',"
                    "max_semi_major_axis='3000 au'}",
                    "run={dt='0.01 Myr',tolerance=1e-5,stop_at_bound_fraction=0.2}"};
}

Keys outputs(double end, double every) {
  return {fmt::format("run.end={} Myr", end), fmt::format("output.snapshot_every={} Myr", every),
          fmt::format("output.diagnostics_every={} Myr", every)};
}

/// As a checkpoint would store them, in which NaN equals NaN.
std::vector<std::uint64_t> bits_of(const Events& events) {
  Progress progress;
  for (const Event& event : events) progress.start.notes.candidates.push_back({.ejection = event});
  RestartState stored = to_restart_state(progress);
  std::vector<std::uint64_t> bits;
  for (const auto& [name, integers] : stored.integers)
    bits.insert(bits.end(), integers.begin(), integers.end());
  for (const auto& [name, reals] : stored.reals) {
    for (const double real : reals) bits.push_back(std::bit_cast<std::uint64_t>(real));
  }
  return bits;
}

void check_same(const History& found, const History& expected) {
  CHECK((found.last() == expected.last()));
  CHECK(found.outputs.back().sample.energy_gained() ==
        expected.outputs.back().sample.energy_gained());
  CHECK((bits_of(found.events) == bits_of(expected.events)));
}

/// Stops after every few steps, and goes on from the checkpoint in a new run.
History in_pieces(const Setup& first, std::mt19937_64& dice) {
  std::optional<Run> run(std::in_place, first, Hardware{});
  History history;
  history.take(*run, 0);
  while (!run->finished()) {
    Snapshot stored{.stars = run->current_stars().value_or(history.last()),
                    .units = first.units.run,
                    .henon = first.units.henon,
                    .energy_scale = first.energy_scale,
                    .restart = run->restart()};
    run.emplace(set_up_again(Document(first.scenario, "stored"), stored), Hardware{},
                stored.restart);
    history.take(*run, 1 + dice() % 4);
  }
  return history;
}

/// Spoils every pass at the whole step, in a way that depends on `Damage`, so that the guard must
/// roll it back. It also reports flybys that never were.
template <int Damage>
class Saboteur final : public Method {
 public:
  Saboteur(Backend& backend, const Stepping& stepping) : nested_(backend, stepping) {}

  static std::unique_ptr<Method> make(Backend& backend, const Recipe& /*recipe*/,
                                      const Stepping& stepping) {
    return std::make_unique<Saboteur>(backend, stepping);
  }

  State first_state(Particles stars) override { return nested_.first_state(std::move(stars)); }
  void retune(const Moment& now, State& state) const override { nested_.retune(now, state); }
  void regroup(State& state) override { nested_.regroup(state); }
  void enter(const State& state) override {
    has_spoiled_ = false;
    nested_.enter(state);
  }
  StepReport step(double dt, const State& now, bool may_stop) override {
    StepReport report = nested_.step(dt, now, may_stop);
    has_spoiled_ = now.tuning.halvings == 0;
    if (has_spoiled_) report.flybys.push_back({Damage, 0, 1e3, 0});
    return report;
  }
  void leave(State& state) override {
    nested_.leave(state);
    if (!has_spoiled_) return;
    // Gas that leaves cuts an interval dozens of times, and the speeds must not grow with each.
    const bool is_again = std::exchange(spoiled_end_, state.interval_end) == state.interval_end;
    if (is_again && state.time < state.interval_end) return;
    for (Vec3& velocity : state.stars.velocity) velocity = (1 + Damage) * velocity;
  }
  void settle(State& state, bool exactly) override { nested_.settle(state, exactly); }
  Balance balance(const State& state) override { return nested_.balance(state); }
  std::vector<double> potentials(const State& state) override { return nested_.potentials(state); }

 private:
  ladder::Nested nested_;
  bool has_spoiled_ = false;
  double spoiled_end_ = 0;
};

template <int Damage>
History sabotaged(Setup setup) {
  Integrator spoiled = *setup.settings.integrator;
  spoiled.make = Saboteur<Damage>::make;
  setup.settings.integrator = &spoiled;
  return history_of(setup);
}

}  // namespace

TEST_CASE("no threads, cadence, end, rollback or stop changes the stars or the log") {
  constexpr double end = 4;
  std::set<EventKind> kinds;
  for (const int seed : {0, 1, 2, 5, 7, 11}) {
    INFO("seed ", seed);
    std::mt19937_64 dice(seed);
    const Keys physics = physics_of(seed);
    const Setup setup = setup_of(physics + outputs(end, end));
    const History expected = history_of(setup);
    for (const Event& event : expected.events) kinds.insert(event.kind);
    const Sample& last = expected.outputs.back().sample;
    CHECK((last.exchanged.friction < 0 && last.clock.work != 0) == (seed > 5));

    const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 3);
    check_same(tbb::task_arena(3).execute([&] { return history_of(setup); }), expected);
    check_same(history_of(setup_of(physics + outputs(end, 0.0137))), expected);
    check_same(in_pieces(setup_of(physics + outputs(end, 0.31)), dice), expected);

    History longer = history_of(setup_of(physics + outputs(1.5 * end, end)));
    longer.outputs.resize(2);
    std::erase_if(longer.events, [&](const Event& event) { return event.time > end; });
    check_same(longer, expected);

    if (setup.settings.integrator->is_collisional && seed % 6 < 2) {
      check_same(sabotaged<1>(setup), sabotaged<2>(setup));
    }
  }
  CHECK((kinds.contains(EventKind::removal) && kinds.contains(EventKind::ejection)));
  CHECK(kinds.size() > 2);
}

TEST_CASE("nor do they while the step adapts, binaries are averaged and several rungs are dense") {
  const Keys plummer{"cluster={model='plummer',half_mass_radius='1 pc'}"};
  const Keys binaries =
      plummer + Keys{"cluster.n=60",
                     "cluster.imf={kind='kroupa',max='20 Msun'}",
                     "cluster.binaries.fraction=0.5",
                     "cluster.virial_ratio=1.5",
                     "escapers.detach_beyond=2 pc",
                     "field={kind='logarithmic',circular_velocity='200 km/s'}",
                     "cluster.orbit={position=['900 pc',0,0],velocity=[0,'50 km/s','20 km/s']}"};
  const Keys large =
      plummer + Keys{"cluster.n=2500", "cluster.total_mass=2500 Msun", "run.split_radius=0.4 pc"};
  for (const auto& [physics, end] : {std::pair{binaries, 12.0}, std::pair{large, 0.1}}) {
    std::mt19937_64 dice(1);
    const Setup setup = setup_of(physics + outputs(end, end));
    const History expected = history_of(setup);
    const History shown = history_of(setup_of(physics + outputs(end, end / 7.3)));
    INFO(setup.stars.size(), " stars");
    CHECK(std::ranges::any_of(shown.outputs, [&](const auto& output) {
      const Tuning& tuning = output.sample.tuning;
      return setup.stars.size() > 1000 ? tuning.dense_rungs > 1 : tuning.exponent != 0;
    }));

    const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 3);
    check_same(tbb::task_arena(3).execute([&] { return history_of(setup); }), expected);
    check_same(shown, expected);
    check_same(in_pieces(setup_of(physics + outputs(end, end / 3.1)), dice), expected);
  }
}

}  // namespace kickdrift::run_test
