#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/gravity.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

/// Gives each star's potential per unit mass, with G = 1 and no softening, from a tuned pair sum.
using PotentialSum = std::function<std::vector<double>(const Particles&)>;

/// Sum of m v^2 / 2, with the velocities as they are stored.
double kinetic_energy(const Particles& stars);

/// W, from each star's potential due to the others.
double potential_energy(const Particles& stars, std::span<const double> potential);

/// Mends the potentials of a pair sum, which does not see `position_low`, for the closest pairs.
void refine_potentials(const Particles& stars, const Gravity& gravity, std::span<double> potential);

/// Each star's potential, with G = 1, in O(N log N): near neighbours and the heaviest stars
/// exactly, the rest from a sample. For clusters that are too large to sum.
std::vector<double> estimate_potentials(const Particles& stars);

}  // namespace kickdrift
