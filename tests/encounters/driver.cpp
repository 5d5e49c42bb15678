// A trajectory depends on the stars and the settings, and on nothing else.
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "encounters/clusters.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift::encounters {
namespace {

Particles rough_cluster() {
  return cluster({.n = 48,
                  .imf = kroupa(0.08, 10),
                  .binaries = BinaryPopulation{0.3, {1e-8, true}, {1e-2, true}}});
}

/// With a step so long that the guard must repeat intervals, and outputs between steps.
NestedOptions rough_options() { return {.end = 0.4, .outputs = 7, .dt = 1.0 / 64}; }

}  // namespace

TEST_CASE("the first output is the stars as they were given") {
  const Particles stars = rough_cluster();
  CHECK(NestedRun(usable_backends().front(), stars, rough_options()).outputs().front() == stars);
}

TEST_CASE("outputs do not change the trajectory, even when too many to keep") {
  const Particles stars = rough_cluster();
  for (const BackendUnderTest& backend : usable_backends()) {
    NestedOptions options = rough_options();
    options.end = 0.14;
    options.outputs = 1;
    const Particles last = NestedRun(backend, stars, options).outputs().back();
    for (const int outputs : {7, 5000}) {
      options.outputs = outputs;
      NestedRun run(backend, stars, options);
      const std::vector<Particles> history = run.outputs();
      CHECK(history.back() == last);
      CHECK(run.largest_energy_error(history) < 1e-4);
    }
  }
}

TEST_CASE("any number of threads gives the same bits") {
  // Dense enough for groups, pair lists and nested levels all to be shared out.
  const Particles stars = cluster({.n = 2100, .imf = kroupa(0.08, 50)});
  const auto on_threads = [&](int threads) {
    const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, threads);
    return tbb::task_arena(threads).execute([&] {
      const NestedOptions options{.end = 0.1, .outputs = 1, .split_radius = 0.125};
      return NestedRun(usable_backends().front(), stars, options).outputs().back();
    });
  };
  CHECK(on_threads(1) == on_threads(3));
}

TEST_CASE("a checkpoint of an unknown layout, or a damaged one, is refused") {
  const Particles stars = rough_cluster();
  NestedRun run(usable_backends().front(), stars, rough_options());
  const auto refuses = [&](const char* words, const RestartState& state) {
    CHECK_THROWS_WITH_AS(from_restart_state(state, stars, *run.method), doctest::Contains(words),
                         InputError);
  };
  const auto stored_with = [&](const auto& damage) {
    Progress progress = run.driver->progress();
    damage(progress.start);
    return to_restart_state(progress);
  };
  RestartState state = to_restart_state(run.driver->progress());
  CHECK(from_restart_state(state, stars, *run.method).start.stars ==
        run.driver->progress().start.stars);
  state.reals.begin()->second.push_back(0);
  refuses("damaged", state);
  state.layout = "leapfrog";
  refuses("leapfrog", state);
  refuses("do not fit", stored_with([](State& start) { start.stars.velocity.pop_back(); }));
  refuses("do not fit",
          stored_with([](State& start) { start.forest.back().orbits.back().second = 48; }));
  refuses("do not fit", stored_with([](State& start) { start.tuning.halvings = 64; }));
  refuses("do not fit", stored_with([](State& start) { start.time = start.interval_end + 1; }));
}

TEST_CASE("a split radius that holds the whole cluster is left to the back end's sums") {
  NestedRun run(usable_backends().front(), cluster({.n = 300}),
                {.end = 0.1, .outputs = 1, .split_radius = 10});
  CHECK(run.largest_energy_error(run.outputs()) < 1e-6);
  CHECK(run.driver->progress().start.tuning.dense_rungs >= 5);
}

TEST_CASE("a step that was shortened for a dense phase grows back, on one dense rung") {
  NestedRun run(usable_backends().front(), cluster({.n = 400}), {.end = 1, .outputs = 1});
  Progress progress = run.driver->progress();
  progress.start.tuning.exponent = -3;
  progress.start.tuning.search = {};
  progress.start.interval_end = 2;
  run.driver.emplace(DriverParts{*run.method, run.gravity, run.stepping(), run.timeline, {}},
                     progress);
  int most_dense = 0;
  while (!run.driver->advance(run.timeline.snapshot_at(1), 16)) {
    most_dense = std::max(most_dense, run.driver->progress().start.tuning.dense_rungs);
  }
  CHECK(most_dense == 1);
  CHECK(run.driver->progress().start.tuning.exponent == 0);
}

TEST_CASE("the energy check is not upset by a pair that holds far more than the cluster") {
  for (const BackendUnderTest& backend : usable_backends()) {
    NestedRun run(backend, cluster({.n = 600}), {.end = 0.1});
    State state = run.driver->progress().start;
    state.stars.position[1] = state.stars.position[0] + Vec3{3e-9, 0, 4e-9};
    state.stars.position_low[1] = {1e-17, 0, 0};
    state.forest.clear();
    state.tuning.precision = Precision::fp32;
    run.method->enter(state);
    const double error =
        run.method->balance(state).energy.total - exact_energy(state.stars, run.gravity);
    CHECK(std::abs(error) < 1e-7 * run.scales.energy_scale);
  }
}

TEST_CASE("a step that is given stays as it is, and its errors are cured in the same way") {
  const Particles stars = cluster({.profile = KingModel{7}, .n = 300, .imf = kroupa(0.08, 100)});
  NestedRun run(usable_backends().front(), stars, {.end = 2, .dt = 1.0 / 32});
  CHECK(run.largest_energy_error(run.outputs()) < 4e-6);
  const State last = run.driver->progress().start;
  CHECK(last.tuning.exponent == 0);
  CHECK(last.work.repeated > 0);
}

}  // namespace kickdrift::encounters
