#pragma once

#include "core/gravity.hpp"

namespace kickdrift::fields {

/// In the run's units.
struct CloudPopulation {
  double density = 0;  ///< Their mean one in the plane, at the reference radius.
  double reference_radius = 0;
  double scale_radius = 0;  ///< Of their surface density's fall.
  double min_mass = 0;
  double max_mass = 0;
  double slope = 0;  ///< dN / dM goes as M to minus this.
  double dispersion = 0;
  double radius_per_root_mass = 0;
  std::uint64_t seed = 0;
};

/// Adds the clouds, on the epicycles of the `galaxy`. Throws InputError, with a rule that follows
/// "but", if it has no disc orbits or the clouds would crowd them.
void add_clouds(const CloudPopulation& population, const Field& galaxy, Gravity& gravity);

}  // namespace kickdrift::fields
