#include "encounters/support.hpp"

namespace kickdrift::encounters {

using orbits::pass_pericentre;
using orbits::Passage;

TEST_CASE("Kepler's drift finds the point that the eccentric anomaly gives") {
  Dice dice;
  for (int trial = 0; trial < 2000; ++trial) {
    const double e = trial % 2 == 0 ? dice.between(0, 1) : 1 - std::pow(10, dice.between(-8, 0));
    const double anomaly = dice.between(-20, 20);
    const double time = anomaly - e * std::sin(anomaly) - pi;  // From apocentre, with n = 1.
    const Vec3 expected{e - std::cos(anomaly), -std::sqrt(1 - e * e) * std::sin(anomaly), 0};
    const KeplerOrbit moved = kepler_drift(ellipse(1, 1, e), time);
    INFO("e = ", e, ", E = ", anomaly);
    // The time itself is good to a few times 1e-15 of up to 20.
    CHECK(norm(moved.separation - expected) < 1e-13 * (1 + norm(moved.velocity)));
    CHECK(std::abs(moved.energy() + 0.5) < 1e-14 * (1 + 1 / norm(moved.separation)));
  }
}

TEST_CASE("a radial orbit bounces and returns after one period") {
  const KeplerOrbit at_rest{2, {0.6, 0.8, 0}, {}};
  const double period = 2 * pi / mean_motion(2, 0.5);
  const KeplerOrbit after_bounce = kepler_drift(at_rest, 0.51 * period);
  CHECK(dot(after_bounce.velocity, at_rest.separation) > 0);
  CHECK(norm(kepler_drift(after_bounce, 0.49 * period).separation - at_rest.separation) < 1e-13);
}

TEST_CASE("a binary 1e-9 wide keeps its energy through ten thousand drifts far from the origin") {
  Body binary{.centre = {4e-3, {30, -20, 10}, {}, {1, 2, 3}}};
  binary.orbits.push_back(
      {.second = 1, .first_gm = 3e-3, .second_gm = 1e-3, .kepler = ellipse(4e-3, 1e-9, 0.9)});
  for (int step = 0; step < 10000; ++step) {
    binary.centre.move(1e-3 * binary.centre.velocity);
    binary.orbits[0].kepler = kepler_drift(binary.orbits[0].kepler, 1e-3);
    const auto [first, second] = orbits::split(binary);
    binary = orbits::join(first, second);
  }
  CHECK(binary.orbits[0].kepler.semi_major_axis() / 1e-9 == doctest::Approx(1).epsilon(1e-10));
  CHECK(norm(binary.centre.position - Vec3{40, 0, 40}) < 1e-9);
}

TEST_CASE("a passage of the pericentre takes Kepler's time on ellipses, parabolas and hyperbolas") {
  for (const double e : {0.3, 0.999, 1.0}) {
    for (const double before : {1e-3, 0.1, 3.0, -0.1}) {
      const Passage passage = pass_pericentre(kepler_drift(ellipse(1, 1, e), pi - before));
      const KeplerOrbit expected = kepler_drift(ellipse(1, 1, e), pi + before);
      CHECK(passage.duration / before == doctest::Approx(2).epsilon(1e-10));
      CHECK(norm(passage.beyond.separation - expected.separation) < 1e-11);
      CHECK(norm(passage.beyond.velocity - expected.velocity) < 1e-9);
    }
  }
  // Head on: r^3 = 9 t^2 / 2 on the parabola, and r = cosh F - 1 at t = sinh F - F if a = -1.
  CHECK(pass_pericentre({1, {2, 0, 0}, {-1, 0, 0}}).duration ==
        doctest::Approx(8.0 / 3).epsilon(1e-14));
  for (const double f : {0.5, 4.0}) {
    const double r = std::cosh(f) - 1;
    CHECK(pass_pericentre({1, {r, 0, 0}, {-std::sinh(f) / r, 0, 0}}).duration ==
          doctest::Approx(2 * (std::sinh(f) - f)).epsilon(1e-13));
  }
}

TEST_CASE("the pericentre is right for ellipses, hyperbolas and head-on orbits") {
  CHECK(ellipse(3, 2, 0.75).pericentre() == doctest::Approx(0.5));
  CHECK(KeplerOrbit{1, {0.5, 0, 0}, {0, 10, 0}}.pericentre() == doctest::Approx(0.5));
  CHECK(KeplerOrbit{1, {1, 0, 0}, {-3, 0, 0}}.pericentre() == 0);
}

}  // namespace kickdrift::encounters
