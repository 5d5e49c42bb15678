#pragma once

#include <span>

#include "core/parallel.hpp"
#include "kickdrift/vec3.hpp"

namespace kickdrift {

/// Rounding breaks Newton's third law a little, and on a galactic orbit the net force that is left
/// would do work at the speed of the whole cluster.
inline void cancel_net_force(std::span<const double> mass, std::span<Vec3> acceleration) {
  constexpr std::size_t grain = 2048;
  struct Load {
    Vec3 force;
    double mass = 0;
    void operator+=(const Load& more) { *this = {force + more.force, mass + more.mass}; }
  };
  const Load total = sum_over<Load>(mass.size(), grain, [&](std::size_t i, Load& sum) {
    sum += {mass[i] * acceleration[i], mass[i]};
  });
  if (total.mass == 0) return;
  const Vec3 mean = total.force / total.mass;
  for_each_index(mass.size(), grain, [&](std::size_t i) { acceleration[i] -= mean; });
}

}  // namespace kickdrift
