#include "support.hpp"

using namespace kickdrift;
using namespace kickdrift::analysis_test;

TEST_CASE("a binary's elements are those of its Kepler orbit") {
  // At the apocentre of a = 2 and e = 0.6, where v^2 = G M (1 - e) / (a (1 + e)), with G M = 8.
  Particles stars;
  stars.add(1, {500, 0, 0}, {0, 0, 1});
  stars.add(3, {0, 0, 0}, {7, 0, 0});
  stars.add(0, {0, 1, 0}, {7, 0, 0});
  stars.add(1, {0, 3.2, 0}, {8, 0, 0});
  const std::vector<Binary> binaries = measured(stars, {.constant = 2}).binaries;
  REQUIRE(binaries.size() == 1);
  CHECK(binaries[0].first == 1);
  CHECK(binaries[0].second == 3);
  CHECK(binaries[0].semi_major_axis == near(2));
  CHECK(binaries[0].eccentricity == near(0.6));
  CHECK(binaries[0].binding_energy == near(1.5));
}

TEST_CASE("tight binaries change neither the centre, the members, the dispersion nor the scales") {
  const Particles single = plummer(600);
  const Particles paired = with_binaries(single, 400, 1e-9);
  const Diagnostics without = measured(single);
  const Diagnostics with = measured(paired);
  REQUIRE(without.binaries.empty());
  CHECK(with.binaries.size() == 400);
  CHECK(norm(with.centre.position - without.centre.position) < 1e-12);
  CHECK(with.core_radius == near(without.core_radius));
  CHECK(with.bound_mass == near(without.bound_mass));
  CHECK(with.velocity_dispersion == near(without.velocity_dispersion));

  // Each has G m^2 / 8a for the mass m = 1 / N of both, and kT is 1 / 6N.
  CHECK(with.hardest_binary_kt == near(6 / (8 * 600 * 1e-9), 0.01));
  CHECK(without.hardest_binary_kt == 0);
  CHECK(scales_of(paired).energy_scale == near(0.25, 1e-8));
  CHECK(scales_of(paired).henon.length == near(1, 1e-8));
}

TEST_CASE("soft binaries are counted, but their energy stays in the scale") {
  const Particles stars = with_binaries(plummer(600), 100, 0.005);  // 0.25 kT each.
  const Diagnostics cluster = measured(stars);
  CHECK(cluster.binaries.size() > 90);
  CHECK(scales_of(stars).energy_scale ==
        near((cluster.kinetic_energy - cluster.potential_energy) / 3));
}

TEST_CASE("a pair inside the softening length is no binary") {
  Particles stars = plummer(100);
  stars.add(0.1, stars.position[0] + Vec3{1e-4, 0, 0}, stars.velocity[0]);
  CHECK(measured(stars).binaries.size() == 1);
  CHECK(measured(stars, {.softening = 1e-3}).binaries.empty());
}

TEST_CASE("three stars that all pull on each other hold no binary") {
  Particles stars;  // The Pythagorean problem.
  stars.add(3, {1, 3, 0}, {});
  stars.add(4, {-2, -1, 0}, {});
  stars.add(5, {1, -1, 0}, {});
  CHECK(measured(stars).binaries.empty());
  CHECK(measured(stars).bound_count == 3);
  CHECK(scales_of(stars).energy_scale == near(12.8166667 / 3, 1e-8));
}
