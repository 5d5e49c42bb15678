// Short forms of the cases in scripts/validate-encounters.
#include "encounters/clusters.hpp"
#include "analysis/averages.hpp"
#include "analysis/diagnostics.hpp"
#include "core/constants.hpp"

namespace kickdrift::encounters {
namespace {

double error_of(const BackendUnderTest& backend, const Particles& stars,
                const NestedOptions& options) {
  NestedRun run(backend, stars, options);
  return run.largest_energy_error(run.outputs());
}

}  // namespace

TEST_CASE("a cluster keeps its energy and its angular momentum") {
  const Particles stars = cluster({.n = 1024});
  for (const BackendUnderTest& backend : usable_backends()) {
    INFO(backend.name);
    NestedRun run(backend, stars, {.end = 2});
    const std::vector<Particles> history = run.outputs();
    CHECK(run.largest_energy_error(history) < 1e-6);
    // Pair forces are central but for the rounding of floats.
    CHECK(norm(angular_momentum(history.back()) - angular_momentum(stars)) < 1e-8);
    CHECK(run.driver->take_warnings().empty());
  }
}

TEST_CASE("massive stars at most double the number of steps") {
  const Particles stars = cluster({.profile = KingModel{7}, .n = 512, .imf = kroupa(0.08, 50)});
  for (const BackendUnderTest& backend : usable_backends()) {
    NestedRun run(backend, stars, {.end = 3});
    CHECK(run.largest_energy_error(run.outputs()) < 5e-6);
    CHECK(run.driver->steps() <= 2 * 3 / run.timeline.dt);
  }
}

TEST_CASE(
    "binaries from 1e-9 to 1e-2 wide keep the energy, though they hold thousands of times more") {
  const Particles stars =
      cluster({.n = 256, .binaries = BinaryPopulation{1, {1e-9, true}, {1e-2, true}}});
  REQUIRE(exact_energy(stars) < -1000 * 0.25);
  for (const BackendUnderTest& backend : usable_backends()) {
    CHECK(error_of(backend, stars, {.end = 2}) < 1e-5);
  }
}

TEST_CASE("a heavy binary that swings round within a step does not shorten the step") {
  struct Binary {
    double mass;
    double a;
    double e;
  };
  // The first turns within that step. Of the second, only the pericentre is as sudden.
  for (const Binary binary : {Binary{0.02, 0.008, 0.7}, Binary{0.03, 0.03, 0.95}}) {
    INFO("a: ", binary.a);
    Particles stars = cluster({.n = 2048});
    stars.mass[0] = binary.mass;
    stars.position[0] = {5, 0, 0};
    split_star(stars, 0, 0.5, binary.a, binary.e);
    NestedRun run(usable_backends().front(), stars, {.end = 0.5});
    CHECK(run.largest_energy_error(run.outputs()) < 1e-6);
    CHECK(run.driver->steps() <= 0.5 / run.timeline.dt);
  }
}

TEST_CASE("the many mild flybys of equal stars make no drift") {
  NestedRun run(usable_backends().front(), cluster({.n = 2048}), {.end = 2});
  CHECK(run.largest_energy_error(run.outputs()) < 1e-6);
}

TEST_CASE("a tight triple survives in a cluster, and causes no slowdown to report") {
  Particles stars = cluster({.n = 256});
  split_star(stars, 0, 1.0 / 3, 1e-3, 0.5);
  split_star(stars, 0, 0.5, 2e-5, 0.1, 0.3);
  NestedRun run(usable_backends().front(), stars, {.end = 2});
  const std::vector<Particles> history = run.outputs();
  CHECK(run.largest_energy_error(history) < 5e-6);
  CHECK(orbit_between(history.back(), 0, 257).semi_major_axis() / 2e-5 ==
        doctest::Approx(1).epsilon(1e-3));
  CHECK(run.driver->take_warnings().empty());
}

TEST_CASE("a lasting triple does not cost its inner orbits, though it is compact and retrograde") {
  Particles stars = cluster({.n = 64});
  split_star(stars, 0, 1.0 / 3, 4.5e-5, 0);  // The criterion of stability refuses it.
  split_star(stars, 0, 0.5, 1.5e-5, 0, 3.1);
  NestedRun run(usable_backends().front(), stars, {.end = 2});
  const std::vector<Particles> history = run.outputs();
  CHECK(run.largest_energy_error(history) < 5e-6);
  CHECK(norm(history.back().separation(0, 64)) < 7e-5);
  const double inner_orbits = 2 * orbit_between(stars, 0, 65).frequency() / (2 * pi);
  CHECK(run.driver->progress().start.work.total < 100 * inner_orbits);  // One takes about 3000.
}

TEST_CASE("a core collapses, and a hard binary forms") {
  NestedRun run(usable_backends().front(), cluster({.n = 100}), {.end = 80, .outputs = 20});
  const std::vector<Particles> history = run.outputs();
  CHECK(run.largest_energy_error(history) < 1e-4);
  double hardest = 0;
  for (const Particles& stars : history) {
    const std::vector<double> potential = usable_backends().front().make(stars, {})->potentials();
    hardest = std::max(hardest, measure(stars, potential, {}).hardest_binary_kt);
  }
  CHECK(hardest > 20);
}

TEST_CASE("a tighter tolerance lowers the error") {
  const Particles stars = cluster({.n = 128, .imf = kroupa(0.08, 10)});
  const auto error = [&](double tolerance) {
    // In double precision, since the rounding of floats adds a few times 1e-9.
    return error_of(usable_backends().front(), stars, {.tolerance = tolerance, .gravity = {}});
  };
  const double middle = error(1e-8);
  CHECK(middle < error(1e-6) / 10);
  CHECK(error(1e-11) < middle / 10);
}

TEST_CASE("the guard cures a step that is too long, and reports an error that it cannot cure") {
  const Particles stars = cluster({.n = 64});
  NestedRun cured(usable_backends().front(), stars, {.dt = 1.0 / 32});
  const double allowed = 8 * 1e-6;  // The default tolerance, in each of eight intervals.
  CHECK(cured.largest_energy_error(cured.outputs()) < allowed);
  CHECK(error_of(usable_backends().front(), stars, {.dt = 1.0 / 32, .tolerance = 1}) > allowed);

  NestedRun hopeless(usable_backends().front(), cluster({.n = 20}),
                     {.end = 0.1, .dt = 1.0 / 256, .split_radius = 0.25, .tolerance = 1e-12});
  CHECK(hopeless.largest_energy_error(hopeless.outputs()) > 1e-12);
  CHECK(hopeless.driver->take_warnings().back().find("even at the shortest step") !=
        std::string::npos);
}

TEST_CASE("a cluster run backwards mirrors one with its velocities reversed") {
  const Particles stars =
      cluster({.n = 128, .binaries = BinaryPopulation{0.2, {1e-5, true}, {1e-2, true}}});
  Particles reversed = stars;
  for (Vec3& velocity : reversed.velocity) velocity = -velocity;
  for (const BackendUnderTest& backend : usable_backends()) {
    const Particles back = NestedRun(backend, stars, {.end = -0.3}).outputs().back();
    const Particles forth = NestedRun(backend, reversed, {.end = 0.3}).outputs().back();
    double farthest = 0;
    for (std::size_t i = 0; i < stars.size(); ++i) {
      farthest = std::max(farthest, norm(back.position[i] - forth.position[i]));
    }
    CHECK(farthest < 1e-6);
  }
}

TEST_CASE("a cluster on a galactic orbit keeps its energy, in physical units") {
  Particles stars = cluster({.n = 200, .imf = kroupa(0.08, 10), .half_mass_radius = 1});
  stars.origin = {{4000, 0, 0}, {0, 150, 40}};
  NestedOptions options{.end = 10};
  options.gravity.constant = constants::gravity;
  options.gravity.field = {Logarithmic{220, 100, 0.9}};
  for (const BackendUnderTest& backend : usable_backends()) {
    CHECK(error_of(backend, stars, options) < 1e-5);
  }
}

TEST_CASE("a swarm of tracers round one star follows Kepler's orbits") {
  Particles stars = one_star();
  Dice dice;
  std::vector<KeplerOrbit> orbits;
  for (int k = 0; k < 100; ++k) {
    const double a = k == 0 ? 1e-4 : dice.between(0.05, 2);
    orbits.push_back(kepler_drift(ellipse(1, a, dice.between(0, 0.95), dice.between(0, pi)),
                                  dice.between(0, 20)));
    stars.add(0, orbits.back().separation, orbits.back().velocity);
  }
  const Particles last = NestedRun(usable_backends().front(), stars, {.end = 2}).outputs().back();
  std::vector<double> errors;
  for (std::size_t k = 0; k < orbits.size(); ++k) {
    errors.push_back(norm(last.separation(0, k + 1) - kepler_drift(orbits[k], 2).separation));
  }
  CHECK(orbit_between(last, 0, 1).semi_major_axis() / 1e-4 == doctest::Approx(1).epsilon(1e-6));
  std::ranges::sort(errors);
  CHECK(errors[50] < 1e-6);
  CHECK(errors.back() < 1e-4);
}

}  // namespace kickdrift::encounters
