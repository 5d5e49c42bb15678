#pragma once

#include <vector>

#include "analysis/binaries.hpp"
#include "analysis/density_centre.hpp"
#include "core/gravity.hpp"

namespace kickdrift {

/// The bodies that belong to the cluster.
struct Members {
  std::vector<std::uint8_t> bound;  ///< One for each body.
  std::size_t massive_count = 0;
  double mass = 0;
  Vec3 velocity;              ///< Their mean, or the core's if they have no mass.
  double kinetic_energy = 0;  ///< Relative to `velocity`.
  double jacobi_radius = 0;   ///< NaN without a tide.
};

/// Bodies that lie inside the Jacobi radius, and are too slow to leave the stars' potential. Both
/// the radius and the cluster's velocity depend on who is a member, so they are found together.
Members find_members(const Systems& systems, const Core& core, Vec3 origin, const Gravity& gravity);

}  // namespace kickdrift
