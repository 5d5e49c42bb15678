#pragma once

#include <span>

#include "analysis/diagnostics.hpp"
#include "core/henon_units.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift::ladder {

/// What the step depends on: the dense part of the cluster as it is now, with each small multiple
/// as one body. Tails and escapers hardly count.
struct Conditions {
  HenonUnits units;
  double speed = 0;   ///< Hénon's unit of velocity, or more if the bodies are hotter than that.
  double bodies = 0;  ///< How many have mass.
  double energy = 0;  ///< (K + |W|) / 3, like the energy scale.
  double bound_share = 0;  ///< Of the mass.
};

Conditions conditions_of(const Particles& stars, std::span<const double> potential,
                         const Diagnostics& diagnostics, const Gravity& gravity);

/// The median position and velocity of a sample of the stars.
PhasePoint middle_of(std::span<const Vec3> position, std::span<const Vec3> velocity);

/// In which circular orbits turn by a radian, among a handful of stars.
struct OrbitTimes {
  double shortest;  ///< Of any pair, at its distance.
  double typical;   ///< Round all the mass, at the median distance of the pairs.
};

OrbitTimes orbit_times(const Particles& stars, double gravitational_constant);

/// Hénon's units, unless one body holds most of the mass. G M^2 / 4|E| is then far wider than any
/// orbit, and is cut down by the part of M^2 that lies in pairs.
HenonUnits orbit_units(const Particles& stars, HenonUnits henon);

/// About how many pairs of `places` lie within `radius`, from the neighbours of a sample.
double count_close_pairs(std::span<const Vec3> places, double radius);

/// How many times shorter the steps are than at a cluster's default tolerance.
double refinement_for(double tolerance);

}  // namespace kickdrift::ladder
