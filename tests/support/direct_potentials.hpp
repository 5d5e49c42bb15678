#pragma once

#include <cmath>
#include <vector>

#include "core/gravity.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

/// Each star's potential from the plainest sum, with all the digits of the separations.
inline std::vector<double> direct_potentials(const Particles& stars, const Gravity& gravity = {}) {
  std::vector<double> potential(stars.size());
  for (std::size_t i = 0; i < stars.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double r2 = norm_squared(stars.separation(i, j));
      const double pull = gravity.constant / std::sqrt(r2 + gravity.softening * gravity.softening);
      potential[i] -= pull * stars.mass[j];
      potential[j] -= pull * stars.mass[i];
    }
  }
  return potential;
}

}  // namespace kickdrift
