#include <numbers>

#include "backends/support.hpp"

namespace kickdrift {

TEST_CASE("kicks and drifts in any order give the bits of the plain formulas") {
  const Particles stars = uneven_trial_cluster(33);
  for (const auto& each : usable_backends()) {
    INFO(each.name);
    const auto backend = each.make(stars, {});
    const std::vector<Vec3> forces = forces_of(*backend);
    Particles expected = stars;
    for (int move = 1; move < 40; ++move) {
      const double dt = 0.01 / move;
      const bool kick = move % 3 != 0;
      kick ? backend->kick(dt) : backend->drift(dt);
      for (std::size_t i = 0; i < stars.size(); ++i) {
        if (kick) expected.velocity[i] += dt * forces[i];
        if (!kick) expected.position[i] += dt * expected.velocity[i];
      }
    }
    CHECK(state_of(*backend, stars) == expected);
  }
}

TEST_CASE("a circular binary comes round in one period") {
  Particles stars;
  stars.add(0.5, {-0.5, 0, 0}, {0, -0.5, 0});
  stars.add(0.5, {0.5, 0, 0}, {0, 0.5, 0});
  constexpr int steps = 100;
  constexpr double dt = 2 * std::numbers::pi / steps;
  for (const auto& each : usable_backends()) {
    for (const Precision precision : precisions) {
      INFO(each.name, ", ", name_of(precision));
      const auto backend = each.make(stars, {.precision = precision});
      backend->update_forces();
      leapfrog(*backend, dt, steps);
      // Leapfrog lags by an angle of dt^2 / 3 a radian, and the radius is 1/2.
      const double lag = -state_of(*backend, stars).position[1].y;
      CHECK(lag == doctest::Approx(std::numbers::pi * dt * dt / 3).scale(0).epsilon(0.01));
    }
  }
}

TEST_CASE("displaced forces are those at x + displacement a, and move no star") {
  Particles stars = uneven_trial_cluster(70);
  stars.origin.position = {3, 0, 1};
  for (const auto& each : usable_backends()) {
    for (Gravity gravity : every_gravity()) {
      INFO(each.name, ", ", label(gravity));
      gravity.field = {Plummer{5, 1}};
      const auto backend = each.make(stars, gravity);
      const std::vector<Vec3> forces = forces_of(*backend);
      Particles ahead = stars;
      ahead.origin.position += 0.01 * backend->frame().acceleration;
      for (std::size_t i = 0; i < stars.size(); ++i) ahead.position[i] += 0.01 * forces[i];

      backend->update_forces(0.01);
      CHECK(backend->accelerations() == forces_of(*each.make(ahead, gravity)));
      CHECK(state_of(*backend, stars) == stars);
    }
  }
}

TEST_CASE("no detour changes a trajectory, not even one with other stars") {
  Particles stars = uneven_trial_cluster(70);
  stars.origin = {{3, 0, 1}, {0, 1, 0}};
  constexpr double dt = 0.01;
  for (const auto& each : usable_backends()) {
    for (Gravity gravity : every_gravity()) {
      INFO(each.name, ", ", label(gravity));
      gravity.field = {Plummer{5, 1}};
      const auto direct = each.make(stars, gravity);
      direct->update_forces();
      leapfrog(*direct, dt, 4);

      auto detoured = each.make(stars, gravity);
      detoured->update_forces();
      leapfrog(*detoured, dt, 1);
      const Particles early = state_of(*detoured, stars);
      for (const std::size_t n : {33, 300}) {
        const Particles others = uneven_trial_cluster(n);
        detoured->load(others);
        CHECK(forces_of(*detoured) == forces_of(*each.make(others, gravity)));
        leapfrog(*detoured, 0.3, 1);
      }
      detoured->load(early);
      detoured->update_forces();
      detoured->kick(dt / 2);
      detoured->drift(dt);
      detoured->update_forces();
      detoured->potentials();
      detoured->kick(dt / 2);
      detoured->synchronize();
      detoured = each.make(state_of(*detoured, stars), gravity);
      detoured->update_forces();
      leapfrog(*detoured, dt, 1);
      const Particles late = state_of(*detoured, stars);
      leapfrog(*detoured, 0.3, 1);
      detoured->load(late);
      detoured->update_forces();
      leapfrog(*detoured, dt, 1);

      CHECK(state_of(*detoured, stars) == state_of(*direct, stars));
    }
  }
}

TEST_CASE("potentials are taken where the queued drifts leave the stars") {
  const Particles stars = uneven_trial_cluster(33);
  for (const auto& each : usable_backends()) {
    INFO(each.name);
    const auto backend = each.make(stars, {});
    backend->drift(0.5);
    const std::vector<double> potentials = backend->potentials();
    CHECK(potentials == each.make(state_of(*backend, stars), {})->potentials());
  }
}

}  // namespace kickdrift
