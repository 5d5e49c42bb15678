#include "analysis/averages.hpp"
#include "analysis/support.hpp"
#include "core/constants.hpp"

using namespace kickdrift;
using namespace kickdrift::analysis_test;

TEST_CASE("a unit-free cluster has M = 1, E = -1/4, the virial ratio asked for, and no drift") {
  for (const Profile profile : {Profile(), Profile(KingModel{6}), Profile(UniformModel{})}) {
    for (const std::size_t n : {2, 3, 300}) {
      // An unbound cluster has no such E, and gets a virial radius of 1/2.
      for (const auto& [q, binding] : {std::pair{0.0, 0.25}, {0.5, 0.5}, {2.0, 1.0}}) {
        const Particles stars =
            generate({.profile = profile, .n = n, .virial_ratio = q, .imf = kroupa(0.1, 50)});
        const Diagnostics cluster = measured(stars);
        CHECK(cluster.total_mass == near(1, 1e-15));
        CHECK(cluster.potential_energy == near(-binding, 1e-14));
        CHECK(cluster.kinetic_energy == near(q * binding, 1e-14));
        CHECK(norm(centre_of_mass(stars).position) < 1e-14);
        CHECK(norm(cluster.momentum) < 1e-15);
        CHECK(stars.position_low.empty());
        CHECK(stars.component.empty());
      }
    }
  }
}

TEST_CASE("a physical cluster has the half-mass radius asked for, and its components are tagged") {
  const Particles stars = generate({.profile = KingModel{5},
                                    .n = 1000,
                                    .virial_ratio = 0.3,
                                    .imf = kroupa(0.08, 20),
                                    .components = {{"black-holes", 10, 20}, {"tracers", 5, 0}},
                                    .total_mass = 600,
                                    .half_mass_radius = 2});
  const Diagnostics cluster = measured(stars, {.constant = constants::gravity});
  CHECK(cluster.total_mass == near(800));
  CHECK(cluster.virial_ratio == near(0.3));
  CHECK(cluster.half_mass_radius == near(2, cluster.binaries.empty() ? 1e-12 : 0.01));
  CHECK(stars.component_names == std::vector<std::string>{"stars", "black-holes", "tracers"});
  REQUIRE(stars.component.size() == 1015);
  CHECK(stars.component[999] == 0);
  CHECK(stars.component[1000] == 1);
  CHECK(stars.mass[1009] == 20);
  CHECK(stars.component[1010] == 2);
  CHECK(stars.ids.back() == 1014);
}

TEST_CASE("potentials are summed once, with binaries as point masses") {
  std::vector<std::size_t> sizes;
  const Particles stars = generate_cluster({.n = 300, .binaries = {{0.5, {1e-7}, {1e-6}}}},
                                           [&](const Particles& systems) {
                                             sizes.push_back(systems.size());
                                             return direct_potentials(systems);
                                           });
  CHECK(sizes == std::vector<std::size_t>{200});
  CHECK(scales_of(stars).energy_scale == near(0.25, 1e-8));
  CHECK(norm(measured(stars).momentum) < 1e-14);
}

TEST_CASE("one star rests at zero") {
  const Particles star = generate({.n = 1, .total_mass = 3, .half_mass_radius = 1});
  CHECK(star.mass == std::vector{3.0});
  CHECK(norm(star.position[0]) < 1e-15);
  CHECK(norm(star.velocity[0]) < 1e-15);
}

TEST_CASE("the same seed gives the same stars, and every bit of the seed counts") {
  ClusterModel model{.n = 50, .imf = kroupa(0.08, 100), .binaries = {{0.3, {1e-5}, {1e-3}}}};
  const Particles first = generate(model);
  CHECK(generate(model) == first);
  model.seed += 1ULL << 40U;
  CHECK(generate(model).mass != first.mass);
}
