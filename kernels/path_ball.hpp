#pragma once

#include <cmath>

#include "kickdrift/vec3.hpp"

namespace kickdrift {

/// A ball round all that a star reaches on a straight path. Two stars whose balls do not overlap
/// cannot come close, even with the rounding of floats.
struct alignas(16) PathBall {
  float x;
  float y;
  float z;
  float radius;

  KD_HOST_DEVICE static PathBall around(Vec3 start, Vec3 travel, double reach) {
    constexpr double rounding_margin = 1e-6;
    const Vec3 middle = start + 0.5 * travel;
    const double exact = reach + norm(travel) / 2;
    const double size = exact + std::abs(middle.x) + std::abs(middle.y) + std::abs(middle.z);
    return {static_cast<float>(middle.x), static_cast<float>(middle.y),
            static_cast<float>(middle.z), static_cast<float>(exact + rounding_margin * size)};
  }

  KD_HOST_DEVICE float left() const { return x - radius; }
  KD_HOST_DEVICE float right() const { return x + radius; }

  KD_HOST_DEVICE bool overlaps(const PathBall& other) const {
    const float dx = other.x - x;
    const float dy = other.y - y;
    const float dz = other.z - z;
    const float reach = other.radius + radius;
    return dx * dx + dy * dy + dz * dz <= reach * reach;
  }
};

}  // namespace kickdrift
