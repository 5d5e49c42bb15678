#include "backends/support.hpp"

namespace kickdrift {
namespace {

struct Line final : Trajectory {
  PhasePoint at(double time, std::size_t /*row*/) const override {
    const Vec3 velocity{0.3, -2, 1};
    return {Vec3{4, 1, -1} + time * velocity, velocity};
  }
};

Numbers keep(std::vector<double> numbers, Gravity& gravity) {
  const auto& kept =
      gravity.arrays.emplace_back(std::make_shared<const std::vector<double>>(std::move(numbers)));
  return {kept->data(), kept->size()};
}

/// Any coefficients make a smooth potential. The stars reach beyond its outer radius.
PotentialTable lumpy_table(Gravity& gravity) {
  PotentialTable table{{}, {1, 0.3, 0, 11}, {1, 0.3, 10, 21}, 0, 3, 4, 2, 0.5};
  std::vector<double> numbers(3 * table.harmonic_size());
  for (std::size_t k = 0; k < numbers.size(); ++k)
    numbers[k] = std::sin(0.7 * static_cast<double>(k));
  numbers[table.harmonic_size()] = -1;
  numbers[2 * table.harmonic_size()] = 3;
  table.numbers = keep(std::move(numbers), gravity);
  return table;
}

Clouds few_clouds(Gravity& gravity) {
  constexpr int rings = 40;
  std::vector<double> numbers{0.8, 0.1, -0.5, 0.9, 0.2, 0.4, -0.5, 1.8};
  for (int k = 0; k < rings; ++k) {
    const double omega = 1 / (0.2 * k + 0.1);
    numbers.insert(numbers.end(), {omega, 1.4 * omega, 3, k > 5 ? 0.2 * k : 0});
  }
  return {keep(std::move(numbers), gravity), 2, rings, 0.2, 0.05, -0.5, 0.07, 1.2, 2, 7, 1};
}

/// A term with each kind of law.
Gravity living_galaxy() {
  Gravity gravity{.softening = 0.1, .field = {Plummer{5, 1}}};
  const Growth growth{-1, 4};
  const auto masses = std::make_shared<const MassTable>(std::vector{0.0, 1.0, 2.0},
                                                        std::vector<MassTable::Row>{{1}, {3}, {4}});
  const auto tensors = std::make_shared<const TideTable>(
      std::vector{0.0, 1.0}, std::vector<TideTable::Row>{{1, 0, -1, 0.2, 0, 0.1}, {0, 1, -1}});
  gravity.history.laws = {
      {.term = {Bar{0.5, 3}, Role::ripple}, .angle = 0.4, .speed = 0.7, .growth = growth},
      {.term = {SpiralArms{0.3, 2, 8, 4, 3, 2, 0.5}, Role::ripple}, .speed = 0.7, .growth = growth},
      {.term = {Plummer{2, 1}, Role::gas}, .decay = Decay{0, 1.5}},
      {.term = {LinearTide{}, Role::tensor}, .tensors = tensors},
      {.term = {lumpy_table(gravity), Role::ripple}, .angle = 1, .speed = -0.2},
      {.term = {few_clouds(gravity), Role::ripple}},
      {.term = {Hernquist{3, 1}, Role::body},
       .path = std::make_shared<Line>(),
       .has_reflex = true,
       .masses = masses}};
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
    CHECK(backend->gravity().field.size() == 9);

    // The stars stay where they are in the galaxy, while time and the origin move on.
    const auto energy_after = [&](double dt) {
      const Field terms = gravity.field_at({0.3 + dt});
      const Vec3 shift = dt * stars.origin.velocity;
      double energy = 0;
      for (std::size_t i = 0; i < stars.size(); ++i) {
        energy += stars.mass[i] *
                  field_potential(terms, stars.origin.position + shift, stars.position[i] - shift);
      }
      return energy;
    };
    const double rate = (energy_after(1e-5) - energy_after(-1e-5)) / 2e-5;
    CHECK(backend->frame().field_power() == doctest::Approx(rate).scale(0).epsilon(1e-6));
  }
}

TEST_CASE("a steady table pulls as the reference does") {
  Particles stars = uneven_trial_cluster(33);
  stars.origin.position = {3, 0.5, 0.2};
  Gravity gravity;
  gravity.field = {lumpy_table(gravity)};
  for (const auto& each : usable_backends()) {
    INFO(each.name);
    check_forces(*each.make(stars, gravity), stars);
    check_forces(each.hardware, stars, {gravity, Shell{0.3}});
  }
}

TEST_CASE("a GPU's search for clouds, and a CPU's, miss none of the whole disc's") {
  Gravity gravity;
  Clouds clouds = few_clouds(gravity);
  clouds.time = 37;
  std::vector<MolecularCloud> all;
  const auto list = [&](const MolecularCloud& cloud) { all.push_back(cloud); };
  clouds.for_each_near({1, 0, 0}, 100, list);
  int pulled = 0;
  for (const Vec3 position : uneven_trial_cluster(200).position) {
    const Vec3 place{4 * position.x, 4 * position.y, position.z / 2};
    FieldValue whole;
    for (const MolecularCloud& cloud : all) cloud.add_to(whole, place);
    pulled += whole.potential != 0 ? 1 : 0;
    CHECK(norm(clouds.at(place).acceleration - whole.acceleration) < 1e-10);
    CHECK(norm(clouds.searched_at(place).acceleration - whole.acceleration) < 1e-10);
  }
  CHECK(pulled > 50);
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
