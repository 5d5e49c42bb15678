// The whole integrator on a few stars, against theory and published solutions.
#include "encounters/support.hpp"

namespace kickdrift::encounters {

TEST_CASE("the Pythagorean problem ends as Szebehely and Peters found, with no setting changed") {
  Particles stars;
  stars.add(3, {1, 3, 0}, {});
  stars.add(4, {-2, -1, 0}, {});
  stars.add(5, {1, -1, 0}, {});
  for (const BackendUnderTest& backend : usable_backends()) {
    INFO(backend.name);
    NestedRun run(backend, stars, {.end = 100, .outputs = 10});
    const std::vector<Particles> history = run.outputs();
    // From REBOUND's IAS15. Chaos leaves 1% of the last position.
    CHECK(norm(history[1].position[0] - Vec3{0.77848041, 0.14139230, 0}) < 1e-8);
    CHECK(norm(history[1].position[1] - Vec3{-2.02509248, 0.09721938, 0}) < 1e-8);
    CHECK(norm(history[10].position[0] - Vec3{23.18, 68.53, 0}) < 0.7);
    const KeplerOrbit binary = orbit_between(history[10], 1, 2);
    CHECK(std::abs(binary.semi_major_axis() - 0.5525) < 0.002);
    CHECK(std::abs(binary.eccentricity() - 0.9887) < 0.0002);
    CHECK(run.largest_energy_error(history) < 1e-8);
    CHECK(run.driver->take_warnings().empty());
  }
}

TEST_CASE(
    "two stars return after ten periods, from a circle to a radial orbit, either way in time") {
  for (const BackendUnderTest& backend : usable_backends()) {
    for (const double e : {0.0, 0.9, 1 - 1e-9, 1.0}) {
      for (const double end : {20 * pi, -20 * pi}) {
        INFO(backend.name, ", e = ", e, ", end = ", end);
        Particles stars = one_star();
        split_star(stars, 0, 0.2, 1, e);
        const Particles last =
            NestedRun(backend, stars, {.end = end, .outputs = 1}).outputs().back();
        CHECK(norm(last.separation(0, 1) - stars.separation(0, 1)) < 1e-9);
      }
    }
  }
}

TEST_CASE("a lone star, and stars with no mass, follow the field") {
  for (const double mass : {1.0, 0.0}) {
    Particles stars;
    stars.add(mass, {1, 0, 0}, {0, 0.5, 0});
    if (mass == 0) stars.add(0, {1, 0, 0}, {0, 0.5, 0});
    NestedOptions options{.end = 3};
    options.gravity.field = {Harmonic{40}};
    const Particles last = NestedRun(usable_backends().front(), stars, options).outputs().back();
    CHECK(norm(last.position[0] - Vec3{std::cos(120), std::sin(120) / 80, 0}) < 1e-8);
  }
}

TEST_CASE("planets get a step that suits their orbits, however light they are") {
  for (const int planets : {3, 30}) {
    Particles stars = one_star();
    for (int k = 0; k < planets; ++k) {
      const KeplerOrbit orbit = kepler_drift(ellipse(1, 1 + 0.1 * k, 0.02, 0.01 * k), 7.0 * k);
      stars.add(1e-8, orbit.separation, orbit.velocity);
    }
    NestedRun run(usable_backends().front(), stars, {.end = 20, .outputs = 1});
    REQUIRE(run.timeline.dt < 20);
    const Particles expected = by_runge_kutta(stars, 20, 4000);
    const Particles last = run.outputs().back();
    for (int k = 1; k <= planets; ++k) {
      CHECK(norm(last.separation(0, k) - expected.separation(0, k)) < 1e-5);
    }
  }
}

TEST_CASE("a triple's Kozai-Lidov cycle reaches the eccentricity of theory when theory says") {
  // A test particle round one of two equal stars on a circle, to quadrupole order.
  const double inclination = 65 * pi / 180;
  const double first_e = 0.05;
  const double a = 0.01;
  Particles stars = one_star();
  split_star(stars, 0, 0.5, 1, 0);
  split_star(stars, 0, 0, a, first_e, inclination);
  const double kozai_time = mean_motion(0.5, a) / 0.5;

  // Antognini (2015): with x = e^2, and omega from the two constants, de/dt integrates to the peak.
  const double jz2 = (1 - first_e * first_e) * std::pow(std::cos(inclination), 2);
  const auto sin2_omega = [&](double x) {
    return 0.4 * (x - first_e * first_e) / (x * (1 - jz2 / (1 - x)));
  };
  double rise = 0;
  double peak = first_e;
  for (const double de = 1e-6; sin2_omega(std::pow(peak + de / 2, 2)) < 1; peak += de) {
    const double e = peak + de / 2;
    const double s = sin2_omega(e * e);
    rise +=
        de * kozai_time /
        (15.0 / 4 * e * std::sqrt(1 - e * e) * (1 - jz2 / (1 - e * e)) * std::sqrt(s * (1 - s)));
  }

  NestedRun run(usable_backends().front(), stars,
                {.end = 1.5 * rise, .outputs = 300, .tolerance = 1e-6});
  std::vector<double> e;
  for (const Particles& now : run.outputs()) e.push_back(orbit_between(now, 0, 2).eccentricity());
  const auto highest = std::ranges::max_element(e);
  CHECK(std::abs(peak - std::sqrt(1 - 5.0 / 3 * std::pow(std::cos(inclination), 2))) < 1e-3);
  CHECK(std::abs(*highest - peak) < 2e-3);
  CHECK(std::abs(highest - e.begin() - 200) <= 2);
}

TEST_CASE("a wide binary in a galaxy's tide follows a direct integration, and feels that tide") {
  const Field galaxy{Plummer{1e6, 0}};
  Particles stars = one_star();
  split_star(stars, 0, 0.4, 0.25, 0.3, 0.5);  // A third of the Jacobi radius.
  stars.origin = {{100, 0, 0}, {0, 100, 0}};
  Particles in_galaxy = stars;
  for (std::size_t i = 0; i < 2; ++i) {
    in_galaxy.position[i] += stars.origin.position;
    in_galaxy.velocity[i] += stars.origin.velocity;
  }
  const Vec3 expected = by_runge_kutta(in_galaxy, 6, 40000, galaxy).separation(0, 1);
  CHECK(norm(kepler_drift(orbit_between(stars, 0, 1), 6).separation - expected) > 0.02);
  for (const BackendUnderTest& backend : usable_backends()) {
    NestedOptions options{.end = 6};
    options.gravity.field = galaxy;
    CHECK(norm(NestedRun(backend, stars, options).outputs().back().separation(0, 1) - expected) <
          1e-7);
  }
}

}  // namespace kickdrift::encounters
