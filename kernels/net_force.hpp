#pragma once

#include <span>

#include "kickdrift/vec3.hpp"

namespace kickdrift {

/// Rounding breaks Newton's third law a little, and on a galactic orbit the net force that is left
/// would do work at the speed of the whole cluster.
inline void cancel_net_force(std::span<const double> mass, std::span<Vec3> acceleration) {
  Vec3 force;
  double total = 0;
  for (std::size_t i = 0; i < mass.size(); ++i) {
    force += mass[i] * acceleration[i];
    total += mass[i];
  }
  if (total == 0) return;
  const Vec3 mean = force / total;
  for (Vec3& each : acceleration) each -= mean;
}

}  // namespace kickdrift
