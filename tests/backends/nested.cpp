// A run short enough for the stand-in, in which every part of the nested step has work to do.
#include <doctest/doctest.h>

#include "check/trial_cluster.hpp"
#include "support/nested_run.hpp"

namespace kickdrift {
namespace {

/// With uneven masses, a binary that floats cannot resolve, a wider one, and a tracer.
Particles cluster_with_binaries() {
  Particles stars = uneven_trial_cluster(100);
  for (const auto& [row, a] : {std::pair{3, 1e-8}, std::pair{4, 2e-3}}) {
    const double mass = stars.mass[row] / 2;
    const Vec3 half_velocity{0, std::sqrt(2 * mass / a) / 2, 0};
    stars.mass[row] = mass;
    stars.add(mass, stars.position[row] + Vec3{a, 0, 0}, stars.velocity[row] + half_velocity);
    stars.velocity[row] -= half_velocity;
  }
  stars.add(0, stars.position[5] + Vec3{0, 0.01, 0}, stars.velocity[5]);
  return stars;
}

/// Of which the first twenty have companions: from orbits that turn by a radian in a step of
/// 1/1024, and nearly radial ones, to flybys. One of the pairs is a third star's too.
Particles cluster_with_slow_binaries() {
  Particles stars = uneven_trial_cluster(120);
  for (int row = 0; row < 20; ++row) {
    const double distance = 2e-3 * (1 + 0.2 * row);
    const double mass = stars.mass[row] /= 2;
    const double speed = (0.1 + 0.5 * (row % 4)) * std::sqrt(2 * mass / distance);
    const Vec3 half_velocity{-0.1 * speed, speed / 2, 0};
    stars.add(mass, stars.position[row] + Vec3{distance, 0, 0},
              stars.velocity[row] + half_velocity);
    stars.velocity[row] -= half_velocity;
  }
  stars.position[30] = stars.position[1] + Vec3{0, 0, 0.02};
  return stars;
}

double farthest_apart(const Particles& stars, const Particles& others) {
  double farthest = 0;
  for (std::size_t i = 0; i < stars.size(); ++i)
    farthest = std::max(farthest, norm(stars.position[i] - others.position[i]));
  return farthest;
}

}  // namespace

TEST_CASE("a nested run keeps its energy, and follows the CPU's run in double precision") {
  const Particles stars = cluster_with_binaries();
  NestedOptions options{.end = 0.1, .outputs = 3, .dt = 1.0 / 256, .split_radius = 0.125};
  options.tolerance = 1e-5;
  options.gravity.field = {Harmonic{0.3}};
  NestedOptions in_double = options;
  in_double.gravity.precision = Precision::fp64;
  const Particles expected = NestedRun({"cpu", {}}, stars, in_double).outputs().back();

  for (const BackendUnderTest& backend : usable_backends()) {
    INFO(backend.name);
    NestedRun run(backend, stars, options);
    const std::vector<Particles> history = run.outputs();
    CHECK(run.largest_energy_error(history) < 1e-5);
    // Forces of order 10 that are good to 1e-6, over a time of 0.1.
    CHECK(farthest_apart(history.back(), expected) < 1e-6);

    options.outputs = 1;
    CHECK(NestedRun(backend, stars, options).outputs().back() == history.back());
    options.outputs = 3;
  }
}

TEST_CASE(
    "in short steps, which a GPU takes for lone stars and pairs, they keep to the CPU's paths") {
  const Particles stars = cluster_with_slow_binaries();
  NestedOptions options{.end = 1.0 / 32, .outputs = 1, .dt = 1.0 / 1024, .split_radius = 0.01};
  options.gravity = {.precision = Precision::fp64, .field = {Harmonic{0.3}}};
  NestedOptions finer = options;
  finer.dt = *options.dt / 4;
  finer.tolerance = 1e-9;
  const Particles expected = NestedRun({"cpu", {}}, stars, finer).outputs().back();

  for (const BackendUnderTest& backend : usable_backends()) {
    INFO(backend.name);
    NestedRun run(backend, stars, options);
    const std::vector<Particles> history = run.outputs();
    CHECK(run.largest_energy_error(history) < run.settings.tolerance);
    CHECK(farthest_apart(history.back(), expected) < 1e-6);
  }
}

TEST_CASE("steps that are taken again have the same bits, however often a run is shown") {
  const Particles stars = cluster_with_slow_binaries();
  NestedOptions options{
      .end = 1.0 / 32, .outputs = 1, .dt = 1.0 / 256, .split_radius = 0.02, .tolerance = 1e-8};
  options.gravity.precision = Precision::fp64;
  for (const BackendUnderTest& backend : usable_backends()) {
    INFO(backend.name);
    NestedRun run(backend, stars, options);
    const std::vector<Particles> history = run.outputs();
    CHECK(run.driver->progress().start.work.repeated > 0);
    CHECK(run.largest_energy_error(history) < 1e-7);
    NestedOptions shown = options;
    shown.outputs = 3;
    CHECK(NestedRun(backend, stars, shown).outputs().back() == history.back());
  }
}

}  // namespace kickdrift
