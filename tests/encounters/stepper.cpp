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

TEST_CASE("a run that is stopped and resumed after every step gives the same bits") {
  const Particles stars = rough_cluster();
  for (const BackendUnderTest& backend : usable_backends()) {
    NestedRun whole(backend, stars, rough_options());
    const std::vector<Particles> expected = whole.outputs();
    REQUIRE(whole.stepper->restart_state().integers.at("start_halvings")[0] > 0);

    NestedRun run(backend, stars, rough_options());
    std::vector<Particles> history;
    for (std::optional next = run.timeline.first(); next;) {
      if (const std::optional<Sample> sample = run.stepper->advance(run.timeline, *next, 2)) {
        history.push_back(sample->stars);
        next = run.timeline.after(next->time);
      }
      const RestartState state = run.stepper->restart_state();
      run.stepper = make_nested_stepper(*run.backend, history.back(), run.settings, 1,
                                        run.scales.henon, run.scales.energy_scale);
      run.stepper->resume(state);
    }
    CHECK(history == expected);
    CHECK(run.stepper->restart_state() == whole.stepper->restart_state());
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

TEST_CASE("a checkpoint of another integrator, or a damaged one, is refused") {
  NestedRun run(usable_backends().front(), rough_cluster(), rough_options());
  const RestartState sound = run.stepper->restart_state();
  const auto refuses = [&](const char* words, const auto& damage) {
    RestartState state = sound;
    damage(state);
    CHECK_THROWS_WITH_AS(run.stepper->resume(state), doctest::Contains(words), InputError);
  };
  refuses("leapfrog", [](RestartState& state) { state.layout = "leapfrog"; });
  refuses("start_velocity", [](RestartState& state) { state.reals["start_velocity"].pop_back(); });
  refuses("start_pairs", [](RestartState& state) { state.integers["start_pairs"].back() = 48; });
  refuses("start_halvings", [](RestartState& state) { state.integers["start_halvings"] = {64}; });
  refuses("now_position", [](RestartState& state) { state.integers["substeps"] = {1}; });
}

TEST_CASE("a split radius that would list every pair of a large cluster is refused") {
  Particles stars;
  Dice dice;
  for (int i = 0; i < 20000; ++i) stars.add(5e-5, dice.in_cube(1), {});
  const auto backend = usable_backends().front().make(stars, {.split_radius = 10});
  CHECK_THROWS_WITH_AS(make_nested_stepper(*backend, stars, {0.01, 10, 1e-6}, 1, {}, 0.25),
                       doctest::Contains("run.split_radius"), InputError);
}

TEST_CASE("defaults keep what the user set, and give a GPU the smaller radius") {
  const Particles stars = cluster({.n = 8192});
  const NestedSettings given = nested_defaults(stars, {}, {}, false, 0.003, 0.04, 1e-4);
  CHECK((given.dt == 0.003 && given.split_radius == 0.04 && given.tolerance == 1e-4));
  const NestedSettings cpu = nested_defaults(stars, {}, {}, false, {}, {}, {});
  const NestedSettings gpu = nested_defaults(stars, {}, {}, true, {}, {}, {});
  CHECK(gpu.split_radius < cpu.split_radius);
  CHECK(gpu.dt / gpu.split_radius == doctest::Approx(cpu.dt / cpu.split_radius));
}

}  // namespace kickdrift::encounters
