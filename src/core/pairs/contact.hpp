#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "kickdrift/vec3.hpp"

namespace kickdrift {

/// What decides whether a star collides, in any one system of units.
struct Extent {
  double gm = 0;  ///< G times its mass.
  double radius = 0;
  bool is_compact = false;  ///< A neutron star or a black hole.
  std::uint32_t pair = 0;   ///< Two stars with the same one, if it is not 0, evolve together.
};

/// Two stars merge if they pass within this distance: the sum of their radii, the tidal radius
/// beside a neutron star or a black hole, or 10 GM/c² for two such remnants.
KD_HOST_DEVICE inline double contact_distance(const Extent& one, const Extent& other, double c) {
  if (one.is_compact && other.is_compact) return 10 * (one.gm + other.gm) / (c * c);
  const double touching = one.radius + other.radius;
  if (!one.is_compact && !other.is_compact) return touching;
  const Extent& star = one.is_compact ? other : one;
  const Extent& compact = one.is_compact ? one : other;
  return std::max(touching, star.radius * std::cbrt(compact.gm / star.gm));
}

}  // namespace kickdrift
