#include <cmath>
#include <filesystem>

#include "star_table_support.hpp"
#include "support/direct_potentials.hpp"

using namespace kickdrift;
using namespace kickdrift::table_test;

namespace {

struct Sample {
  const char* file;
  std::size_t n;
  double mass;
  double kinetic_energy;
  double potential_energy;  ///< With G = 1.
  double tolerance = 1e-11;
};

// Summed independently from the numbers as they stand in each file.
const Sample samples[] = {
    {"amuse/plummer1k.in", 1024, 1, 0.25, -0.5},
    {"clustertools/00000.dat", 1000, 349.2817763397, 150.8542788941, -24211.88892369},
    {"clustertools/N1k.dat.10", 1000, 502.3212523469, 218.0792102323, -101620.7850499},
    {"mcluster/bin95_C5_u1.dat.10", 1000, 702.0656455387, 5958934.931898, -3011683323.005, 1e-9},
    {"mcluster/pl_C0_u0.fort.10", 1000, 1, 0.25, -0.5007219018307},
    {"mcluster/pl_C3_u0.txt", 1000, 1.000003, 0.2499997410538, -0.5007250745586},
    {"mcluster/pl_C3_u1.txt", 1000, 675.035232, 348.5371719109, -162309.7490005},
    {"mcluster/pl_C5_u1.dat.10", 1000, 675.0352068466, 348.5371593329, -162309.7361696},
    {"mcluster/upstream_pl_C3_u1.txt", 1000, 643.906812, 342.4415494316, -152474.1670392},
    {"nbabel/input16", 16, 1, 0.25, -0.5},
    {"nbabel/input128", 128, 1, 0.25, -0.5},
    {"nbabel/input256", 256, 1, 0.25, -0.5},
    {"nbabel/input1k", 1024, 1, 0.25, -0.5},
    {"nbabel/input2k", 2048, 1, 0.25, -0.5},
    {"petar/astro.input", 1000, 675.0352068466, 364.5490165666, -162309.7361696},
    {"petar/bse_galpy_bin95.input", 1000, 702.0656455387, 6232689.430779, -3011683315.438, 1e-9},
    {"petar/plain.input", 1000, 1, 0.25, -0.5007219018307},
};

void check_sample(const Sample& sample, const Particles& stars) {
  const std::vector<double> potential = direct_potentials(stars);
  double mass = 0;
  double kinetic = 0;
  double binding = 0;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    mass += stars.mass[i];
    kinetic += stars.mass[i] * norm_squared(stars.velocity[i]) / 2;
    binding += stars.mass[i] * potential[i] / 2;
  }
  CHECK(stars.size() == sample.n);
  CHECK(std::abs(mass / sample.mass - 1) < 1e-11);
  CHECK(std::abs(kinetic / sample.kinetic_energy - 1) < sample.tolerance);
  CHECK(std::abs(binding / sample.potential_energy - 1) < sample.tolerance);
}

}  // namespace

TEST_CASE("files that other codes wrote load with their known N, M, K and W") {
  const std::filesystem::path data = KICKDRIFT_SAMPLES;
  if (!exists(data / samples[0].file)) {
    MESSAGE("skipped: other codes' sample files are not in ../shared/data");
    return;
  }
  for (const Sample& sample : samples) {
    INFO(std::string(sample.file));
    const Particles stars = read_star_table(data / sample.file).stars;
    CHECK_NOTHROW(validate_stars(stars, sample.file, /*softened=*/false));
    check_sample(sample, stars);
  }
  const Particles petar = read_star_table(data / "petar/bse_galpy_bin95.input").stars;
  CHECK(petar.origin == PhasePoint{{8000, 0, 0}, {0, 224.996676310053, 0}});
  CHECK(petar.ids.back() == 1000);
  CHECK(read_star_table(data / "nbabel/input16").stars.ids.back() == 15);
  check_throws([&] { read_star_table(data / "mcluster/pl_C5_u1.input"); }, {"control card"});
}
