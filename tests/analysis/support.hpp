#pragma once

#include <doctest/doctest.h>

#include <cmath>

#include "analysis/diagnostics.hpp"
#include "analysis/scales.hpp"
#include "models/cluster.hpp"
#include "support/direct_potentials.hpp"

namespace kickdrift::analysis_test {

/// Equal to within a share of the expected value.
inline doctest::Approx near(double expected, double tolerance = 1e-12) {
  return doctest::Approx(expected).epsilon(tolerance).scale(1e-300);
}

inline Particles generate(const ClusterModel& model) {
  return generate_cluster(model, [](const Particles& stars) { return direct_potentials(stars); });
}

/// In Hénon's units.
inline Particles plummer(std::size_t n, std::uint64_t seed = 1) {
  return generate({.n = n, .seed = seed});
}

/// Circular, with period 2 pi and E = -1/8.
inline Particles circular_pair() {
  Particles stars;
  stars.add(0.5, {-0.5, 0, 0}, {0, -0.5, 0});
  stars.add(0.5, {0.5, 0, 0}, {0, 0.5, 0});
  return stars;
}

/// Makes each of the first `count` stars a circular binary `width` wide, with G = 1. The companions
/// go to the end.
inline Particles with_binaries(Particles stars, std::size_t count, double width) {
  stars.position_low.resize(stars.size() + count);
  for (std::size_t i = 0; i < count; ++i) {
    const Vec3 centre = stars.position[i];
    const Vec3 offset{width / 2, 0, 0};
    const Vec3 motion{0, std::sqrt(stars.mass[i] / width) / 2, 0};
    stars.mass[i] /= 2;
    stars.add(stars.mass[i], centre + offset, stars.velocity[i] + motion);
    stars.position_low[stars.size() - 1] = offset - (stars.position.back() - centre);
    stars.position[i] -= offset;
    stars.position_low[i] = -offset - (stars.position[i] - centre);
    stars.velocity[i] -= motion;
  }
  return stars;
}

inline Diagnostics measured(const Particles& stars, const Gravity& gravity = {}) {
  return measure(stars, direct_potentials(stars, gravity), gravity);
}

inline Scales scales_of(const Particles& stars, const Gravity& gravity = {}) {
  return measure_scales(stars, direct_potentials(stars, gravity), gravity);
}

}  // namespace kickdrift::analysis_test
