// The paths of a field's bodies, in the run's units.
#pragma once

#include <array>

#include "core/gravity.hpp"

namespace kickdrift::fields {

/// The cubic spline through these rows, with the slope at each end from the four rows there.
std::shared_ptr<const Trajectory> spline_through(const std::vector<double>& times,
                                                 const std::vector<std::array<double, 3>>& rows);

/// Some terms of a history that orbit together.
struct FreeBody {
  PhasePoint at_time_zero;
  std::size_t first_law = 0;
  std::size_t end_law = 0;
  double braked_gm = 0;  ///< Zero without dynamical friction.
  double half_mass_radius = 0;
};

/// Gives the bodies' laws their paths. They fall in the galaxy, its patterns and each other, and
/// are followed only as far as they are asked for. No path depends on how far that is. One that
/// cannot be followed throws InputError when it is.
void set_orbits(const std::vector<FreeBody>& bodies, Gravity& gravity);

}  // namespace kickdrift::fields
