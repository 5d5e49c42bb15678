// The regularised solver, and the averaging of binaries within it.
#include "dynamics/few_body/encounter.hpp"
#include "encounters/support.hpp"

namespace kickdrift::encounters {
namespace {

constexpr double usual = 1e-6;
constexpr double unaveraged = 1e-13;

struct Nothing final : few_body::Surroundings {
  double field_tide(Vec3 /*position*/, double /*time*/) const override { return 0; }
  double tidal_energy(const Body& /*body*/, double /*time*/,
                      const orbits::Rows& /*group*/) const override {
    return 0;
  }
};

std::vector<Body> bodies_of(const Particles& stars) {
  std::vector<Body> bodies;
  for (std::uint32_t row = 0; row < stars.size(); ++row)
    bodies.push_back(orbits::star_at(stars, row, 1));
  return bodies;
}

/// As one group, in a drift of a ladder whose step is `step`. `energy` gets that of its bodies.
Effort drift(Particles& stars, double duration, double tolerance, double step = 1e-30,
             double* energy = nullptr) {
  orbits::CloseRange points;
  const few_body::Rules rules{tolerance, 1, step, &points};
  std::vector<Body> bodies = bodies_of(stars);
  Effort effort;
  few_body::solve(bodies, 0, 0, rules, Nothing(), effort);
  few_body::solve(bodies, 0, duration, rules, Nothing(), effort);
  stars.position_low.resize(stars.size());
  for (const Body& body : bodies) orbits::unfold(body, stars);
  if (energy != nullptr) {
    Particles centres;
    for (const Body& body : bodies)
      centres.add(body.centre.gm, body.centre.position, body.centre.velocity);
    *energy = exact_energy(centres);
    for (const Body& body : bodies) *energy += body.energy;
  }
  return effort;
}

Particles stars_of(std::initializer_list<Point> points) {
  Particles stars;
  for (const Point& point : points) stars.add(point.gm, point.position, point.velocity);
  return stars;
}

}  // namespace

TEST_CASE("a flyby is turned by Rutherford's angle, forwards and backwards in time") {
  for (const double impact : {1.0, 1e-3, 1e-7}) {
    for (const double sign : {1.0, -1.0}) {
      // With a tracer, so that the pair is no mere conic to the solver.
      Particles stars =
          stars_of({{.gm = 0.75},
                    {.gm = 0.25, .position = {-1e6, impact, 0}, .velocity = {sign, 0, 0}},
                    {.position = {0, 0, 100}}});
      drift(stars, sign * 2e6, unaveraged);
      const Vec3 velocity = sign * (stars.velocity[1] - stars.velocity[0]);
      // Starting at 1e6 and not at infinity changes the angle by 1e-6.
      CHECK(std::abs(std::atan2(-velocity.y, velocity.x) - 2 * std::atan(1 / impact)) < 1e-5);
    }
  }
}

TEST_CASE("two stars that meet head on come back the way they went") {
  for (const double speed : {0.0, 3.0, 100.0}) {
    Particles stars =
        stars_of({{.gm = 0.5}, {.gm = 0.5, .position = {1, 0, 0}, .velocity = {-speed, 0, 0}}});
    const double before = exact_energy(stars);
    drift(stars, speed == 0 ? 2 : 1.5 / speed, unaveraged);
    const KeplerOrbit after = orbit_between(stars, 0, 1);
    INFO("speed ", speed);
    CHECK(after.separation.x > 0);
    CHECK(after.velocity.x > 0);
    CHECK(exact_energy(stars) == doctest::Approx(before).epsilon(1e-9));
  }
}

TEST_CASE("a collision beside a third star keeps the energy, however small the miss") {
  for (const double miss : {0.0, 1e-12, 1e-8, 1e-5, 1e-3}) {
    for (const double duration : {2.0, -2.0}) {
      Particles stars = stars_of({{.gm = 0.5, .position = {-0.5, 0, 0}, .velocity = {0, 0, miss}},
                                  {.gm = 0.5, .position = {0.5, 0, 0}},
                                  {.gm = 0.1, .position = {0, 2, 0}}});
      const double before = exact_energy(stars);
      drift(stars, duration, unaveraged);
      INFO("miss ", miss);
      CHECK(std::abs(exact_energy(stars) - before) < 1e-9);
    }
  }
}

TEST_CASE("random groups keep their energy, and retrace their paths") {
  Dice dice;
  for (int trial = 0; trial < 30; ++trial) {
    Particles stars;
    for (int i = 0; i < 2 + trial % 6; ++i) {
      const double mass = i == 3 ? 0 : dice.between(0.01, 1);
      const Vec3 position = dice.in_cube(0.6);
      stars.add(mass, position, dice.in_cube(0.5));
    }
    const Particles start = stars;
    drift(stars, 0.3, unaveraged);
    CHECK(std::abs(exact_energy(stars) - exact_energy(start)) < 1e-9);
    drift(stars, -0.3, unaveraged);
    for (std::size_t i = 0; i < stars.size(); ++i)
      CHECK(norm(stars.position[i] - start.position[i]) < 1e-8);
  }
}

TEST_CASE("an averaged binary changes shape as it does when every orbit is followed") {
  // Unequal masses and an eccentric outer orbit bring in the octupole.
  Particles averaged = one_star();
  split_star(averaged, 0, 0.5, 1, 0.4);
  split_star(averaged, 0, 0.1, 0.02, 0.5, 1.0);
  Particles followed = averaged;
  const auto shape_of = [](const Particles& stars) {
    return orbit_between(stars, 0, 2).eccentricity_vector();
  };
  const Vec3 first_shape = shape_of(averaged);

  const Effort little = drift(averaged, 20 * pi, usual, 0.1);
  const Effort much = drift(followed, 20 * pi, 1e-9);
  CHECK(norm(shape_of(followed) - first_shape) > 0.05);
  CHECK(norm(shape_of(averaged) - shape_of(followed)) < 2e-4);
  CHECK(norm(averaged.position[1] - followed.position[1]) < 2e-4);
  CHECK(little.work * 30 < much.work);
}

TEST_CASE("a binary stops being averaged in time for a star that hits it") {
  Particles stars = one_star();
  split_star(stars, 0, 0.5, 1e-3, 0.3);
  stars.add(0.5, {0.3, 0.4, 0}, {-3, -4.01, 0});
  stars.position_low.resize(stars.size());
  const double energy = exact_energy(stars);
  double after = 0;
  drift(stars, 0.15, usual, 0.15, &after);
  CHECK(std::abs(orbit_between(stars, 0, 1).energy() / -500 - 1) > 0.01);
  CHECK(after == doctest::Approx(energy).epsilon(1e-8));
}

TEST_CASE("the orbits that are too fast for the kicks make one body, from the inside out") {
  Particles triple = one_star();
  split_star(triple, 0, 0.25, 1, 0);      // It turns by a radian in a unit of time,
  split_star(triple, 0, 0.5, 0.01, 0.5);  // and this one by 866.
  const auto bodies_at = [&](double step) {
    orbits::CloseRange points;
    std::vector<Body> bodies = bodies_of(triple);
    Effort effort;
    few_body::solve(bodies, 0, 0, {usual, 1, step, &points}, Nothing(), effort);
    return bodies;
  };
  CHECK(bodies_at(0.002).size() == 3);
  CHECK(bodies_at(0.004).size() == 2);
  CHECK(bodies_at(2).size() == 2);
  const std::vector<Body> whole = bodies_at(4);
  REQUIRE(whole.size() == 1);
  CHECK(whole[0].orbits.front().second == 2);
  CHECK(whole[0].energy == doctest::Approx(exact_energy(triple)).epsilon(1e-12));
}

TEST_CASE("two stars at one point are an impasse, which names them") {
  Particles stars = stars_of({{.gm = 1, .position = {1, 0, 0}}, {.gm = 1}, {.gm = 1}});
  NamedPair named;
  try {
    drift(stars, 1, usual);
  } catch (const Impasse& impasse) {
    named = impasse.stars;
  }
  CHECK(name_of(named, stars) == "stars 1 and 2");
}

}  // namespace kickdrift::encounters
