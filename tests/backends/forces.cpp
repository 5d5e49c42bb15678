#include <limits>

#include "backends/support.hpp"

namespace kickdrift {

void check_promised_accuracy(const Hardware& hardware) {
  static const Particles stars = [] {
    Particles cluster = trial_cluster(4096);
    add_close_pairs(cluster, 1e-5);
    return cluster;
  }();
  static const std::vector<Vec3> expected = [] {
    std::vector<Vec3> forces(stars.size());
    for (std::size_t i = 0; i < stars.size(); ++i)
      forces[i] = reference_force(stars, {}, i).acceleration;
    return forces;
  }();
  for (const auto& [precision, promised] :
       {std::pair{Precision::fp64, 1e-14}, {Precision::mixed, 5e-6}}) {
    const std::vector<Vec3> forces =
        forces_of(*make_backend(hardware, stars, {.precision = precision}));
    double largest = 0;
    for (std::size_t i = 0; i < stars.size() && !std::isnan(largest); ++i) {
      largest = std::max(norm(forces[i] - expected[i]) / norm(expected[i]), largest);
    }
    CHECK(largest < promised);
  }
}

TEST_CASE("forces keep the promised accuracy") {
  for (const auto& each : usable_backends()) {
    INFO(each.name);
    check_promised_accuracy(each.hardware);
  }
}

TEST_CASE("forces and potentials match the reference at awkward N") {
  for (const auto& each : usable_backends()) {
    INFO(each.name);
    for (const std::size_t n : {1, 2, 3, 31, 33, 255, 257, 401}) {
      const Particles stars = uneven_trial_cluster(n);
      for (const ForceLaw& law : every_law()) check_forces(each.hardware, stars, law);
      for (const Gravity& gravity : every_gravity()) {
        if (gravity.precision == Precision::fp32)
          check_potentials(*each.make(stars, gravity), stars);
      }
    }
  }
}

TEST_CASE("two stars pull as Newton says") {
  Particles stars;
  stars.add(2, {1, 2, 3}, {});
  stars.add(5, {3, 5, 9}, {});  // 7 away.
  for (const auto& each : usable_backends()) {
    INFO(each.name);
    const auto backend = each.make(stars, {.constant = 3});
    const std::vector<Vec3> forces = forces_of(*backend);
    CHECK(norm(forces[0] - 15.0 / 343 * Vec3{2, 3, 6}) < 1e-15);
    CHECK(norm(forces[1] + 6.0 / 343 * Vec3{2, 3, 6}) < 1e-15);
    CHECK(backend->potentials()[0] == doctest::Approx(-15.0 / 7).epsilon(1e-15));
  }
}

TEST_CASE("forces are right in any units and far from zero") {
  constexpr double parsec = 3.0857e18;
  Particles cgs = uneven_trial_cluster(100);
  for (double& mass : cgs.mass) mass *= 2e36;
  for (Vec3& position : cgs.position) position = parsec * (position + Vec3{8000, 0, 20});
  for (const auto& each : usable_backends()) {
    INFO(each.name);
    for (ForceLaw law : every_law()) {
      law.gravity.constant = 6.674e-8;
      law.gravity.softening *= parsec;
      if (law.shell) law.shell->inner *= parsec;
      CHECK(check_forces(each.hardware, cgs, law) < 1e-4);
    }
  }
}

TEST_CASE("a massless star feels the others and pulls on none") {
  Particles stars = uneven_trial_cluster(2);
  stars.mass[1] = 0;
  for (const auto& each : usable_backends()) {
    for (const ForceLaw& law : every_law()) {
      INFO(each.name, ", ", label(law));
      check_forces(each.hardware, stars, law);
      const std::vector<Vec3> forces = forces_under(each.hardware, stars, law);
      CHECK(forces[0] == Vec3{});
      CHECK(norm(forces[1]) > 0);
    }
  }
}

TEST_CASE("softened or smooth, two stars may share a point") {
  Particles stars = uneven_trial_cluster(40);
  stars.position[35] = stars.position[2];
  for (const auto& each : usable_backends()) {
    INFO(each.name);
    for (const ForceLaw& law : every_law()) {
      if (law.gravity.softening > 0 || law.shell) check_forces(each.hardware, stars, law);
    }
  }
}

TEST_CASE("a position that is not a number spoils the forces, so that it cannot go unnoticed") {
  const Particles sound = uneven_trial_cluster(40);
  Particles stars = sound;
  stars.position[7].y = std::numeric_limits<double>::quiet_NaN();
  for (const auto& each : usable_backends()) {
    for (const ForceLaw& law : every_law()) {
      INFO(each.name, ", ", label(law));
      const auto backend = each.make(sound, law.gravity);
      backend->load(stars);
      CHECK_FALSE(is_finite(first_forces(*backend, stars, law.shell)[7]));
    }
  }
}

TEST_CASE("every kind of field adds its tide") {
  Particles stars = uneven_trial_cluster(33);
  stars.origin.position = {30, -20, 5};
  const Field terms{Harmonic{0.3},       Plummer{900, 2},           Hernquist{800, 3},
                    Nfw{5000, 40},       MiyamotoNagai{700, 20, 2}, Logarithmic{9, 4, 0.8},
                    CutoffBulge{600, 25}};
  for (const auto& each : usable_backends()) {
    INFO(each.name);
    for (const FieldTerm& term : terms) check_forces(*each.make(stars, {.field = {term}}), stars);
    check_forces(*each.make(stars, {.field = terms}), stars);
    check_forces(each.hardware, stars, {{.field = terms}, Shell{0.3}});
  }
}

TEST_CASE("the shares of a team add up to the whole") {
  for (const auto& each : usable_backends()) {
    INFO(each.name);
    for (const std::size_t n : {5, 450}) {
      for (const int count : {2, 7}) check_team(each.hardware, uneven_trial_cluster(n), count);
    }
  }
}

TEST_CASE("the comparison with the reference rejects a missing pair and a NaN") {
  const Particles stars = uneven_trial_cluster(100);
  Particles without_one = stars;
  without_one.mass[50] = 0;
  for (const ForceLaw& law : every_law()) {
    INFO(label(law));
    std::vector<Vec3> forces;
    for (std::size_t i = 0; i < stars.size(); ++i) {
      forces.push_back(reference_force(without_one, law.gravity, i, law.shell).acceleration);
    }
    CHECK(compare_with_reference(without_one, law.gravity, forces, 100, law.shell).acceptable());
    CHECK_FALSE(compare_with_reference(stars, law.gravity, forces, 100, law.shell).acceptable());
    forces.back().x = std::numeric_limits<double>::quiet_NaN();
    CHECK_FALSE(
        compare_with_reference(without_one, law.gravity, forces, 2, law.shell).acceptable());
  }
}

}  // namespace kickdrift
