#pragma once

#include <span>

#include "models/cluster.hpp"

namespace kickdrift {

/// How far from a star of this `mass` a planet is stable, with a companion on this orbit (Holman &
/// Wiegert 1999, eq. 1).
double widest_stable_orbit(double mass, double companion, double semi_major_axis,
                           double eccentricity);

/// Appends the model's planets. `room` has the widest orbit that each of its `n` stars can hold.
/// Returns the number of planets for which no star is left, and then adds none.
std::size_t add_planets(Particles& stars, const ClusterModel& model, std::span<const double> room,
                        double gravitational_constant);

}  // namespace kickdrift
