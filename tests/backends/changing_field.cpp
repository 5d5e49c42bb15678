#include "backends/support.hpp"

namespace kickdrift {
namespace {

/// One term of each kind, all changing.
Gravity living_galaxy() {
  const PatternLaw law{.angle = 0.4, .speed = 0.7, .growth_start = -1, .growth_time = 4};
  Gravity gravity{.softening = 0.1, .field = {Plummer{5, 1}}};
  gravity.history.bars = {{{0.5, 3}, law}};
  gravity.history.arms = {{{0.3, 2, 8, 4, 3, 2, 0.5}, law}};
  gravity.history.gas = {{{2, 1}, 0, 1.5}};
  gravity.history.tides = {std::make_shared<const TideTable>(
      std::vector{0.0, 1.0}, std::vector<TideTable::Row>{{1, 0, -1, 0.2, 0, 0.1}, {0, 1, -1}})};
  return gravity;
}

}  // namespace

TEST_CASE("a changing field pulls as the reference does, and its power is its energy's rate") {
  Particles start = uneven_trial_cluster(300);
  start.origin = {{3, 0.5, 0.2}, {0.1, -1, 0}};
  const Gravity gravity = living_galaxy();
  for (const auto& each : usable_backends()) {
    INFO(each.name);
    const auto backend = each.make(start, gravity);
    backend->drift(0.3);
    backend->update_forces();
    const Particles stars = state_of(*backend, start);
    check_forces(*backend, stars);
    CHECK(backend->gravity().changing.size() == 4);

    // The stars stay where they are in the galaxy, while time and the origin move on.
    const auto energy_after = [&](double dt) {
      const ChangingField terms = gravity.history.at({0.3 + dt});
      const Vec3 shift = dt * stars.origin.velocity;
      double energy = 0;
      for (std::size_t i = 0; i < stars.size(); ++i) {
        energy += stars.mass[i] *
                  changing_pull(terms, stars.origin.position + shift, stars.position[i] - shift)
                      .potential;
      }
      return energy;
    };
    const double rate = (energy_after(1e-5) - energy_after(-1e-5)) / 2e-5;
    CHECK(backend->frame().field_power() == doctest::Approx(rate).scale(0).epsilon(1e-6));
  }
}

TEST_CASE("a shell takes a changing field and its power as the back end's own stars do") {
  Particles stars = uneven_trial_cluster(300);
  stars.origin = {{3, 0.5, 0.2}, {0.1, -1, 0}};
  Gravity gravity = living_galaxy();
  gravity.softening = 0;
  const FieldClock clock{0.3};
  for (const auto& each : usable_backends()) {
    const auto backend = each.make(stars, gravity);
    backend->set_clock(clock);
    backend->update_forces();
    const auto sums = backend->shell_sums(Precision::fp64);
    sums->load(stars.mass, stars.position);
    for (const Shell& shell : {Shell{0.3}, Shell{}}) {
      INFO(each.name, ", from ", shell.inner);
      std::vector<Vec3> forces(stars.size());
      Frame frame(stars.origin, clock);
      frame.update_forces(gravity, 0, [&](const FieldView& view) {
        return sums->sum(shell, &view, stars.position, forces);
      });
      CHECK(compare_with_reference(stars, gravity.at(clock), forces, 300, shell).acceptable());
      CHECK(frame.field_power() ==
            doctest::Approx(backend->frame().field_power()).scale(0).epsilon(1e-13));
    }
  }
}

}  // namespace kickdrift
