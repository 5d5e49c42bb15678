#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/close_pairs.hpp"
#include "core/gravity.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

/// Gives each star's potential per unit mass, with G = 1 and no softening, from a tuned pair sum.
using PotentialSum = std::function<std::vector<double>(const Particles&)>;

/// Sum of m v^2 / 2, with the velocities as they are stored.
double kinetic_energy(const Particles& stars);

/// The same, for an observer who moves with `frame_velocity`.
double kinetic_energy(const Particles& stars, Vec3 frame_velocity);

/// Of the stars in the external field.
double external_energy(const Particles& stars, const Field& field);

/// W, from each star's potential due to the others.
double potential_energy(const Particles& stars, std::span<const double> potential);

/// What gravity alone conserves.
struct Energy {
  double potential = 0;  ///< W.
  double external = 0;
  double total = 0;      ///< Those two, and the kinetic energy in the galaxy's frame.
  double magnitude = 0;  ///< Of its terms, which says how much of `total` is rounding.
};

Energy total_energy(const Particles& stars, std::span<const double> potential, const Field& field);

/// Mends the potentials of a pair sum, which does not see `position_low`, for the closest pairs.
void refine_potentials(const Particles& stars, const Gravity& gravity, std::span<double> potential);

/// The same, where the `close` pairs are known.
void refine_potentials(const Particles& stars, std::span<const RowPair> close,
                       const Gravity& gravity, std::span<double> potential);

/// A PotentialSum in O(N log N), for clusters that are too large to sum: near stars exactly, and
/// far ones in groups (Barnes & Hut 1986). It is good to about 1e-3.
std::vector<double> estimate_potentials(const Particles& stars);

}  // namespace kickdrift
