// Every launch shape, on whichever provider of CUDA this is linked to.
#include "backends/shapes.hpp"

namespace kickdrift {
namespace {

/// The GPU, or nothing.
std::vector<Hardware> cards() {
  const Hardware& last = usable_backends().back().hardware;
  return last.processor == Processor::cuda ? std::vector{last} : std::vector<Hardware>{};
}

}  // namespace

TEST_CASE("every launch shape matches the reference, whatever its slabs held before") {
  for (Hardware hardware : cards()) {
    for (const ShapeCase& each : shape_cases()) {
      INFO(name_of(each.shape));
      hardware.shape = each.shape;
      const Particles stars = uneven_trial_cluster(each.n);
      if (each.law.shell) {
        check_forces(hardware, stars, each.law);
        continue;
      }
      const auto backend = make_backend(hardware, stars, each.law.gravity);
      check_forces(*backend, stars);
      if (each.law.gravity.precision == Precision::fp64) check_potentials(*backend, stars);
    }
  }
}

TEST_CASE("the symmetric kernel's shares add up to the whole") {
  const Particles stars = uneven_trial_cluster(450);  // Four tiles, which make ten pairs.
  for (Hardware hardware : cards()) {
    hardware.shape = SymmetricShape{.groups = 1, .blocks_per_launch = 4};
    for (const int count : {3, 11}) check_team(hardware, stars, count);
  }
}

}  // namespace kickdrift
