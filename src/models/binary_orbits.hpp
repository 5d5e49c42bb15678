#pragma once

#include <span>

#include "kickdrift/particles.hpp"
#include "models/cluster.hpp"
#include "models/random.hpp"

namespace kickdrift {

/// How many binaries `n` stars hold if `fraction` of the systems are binaries.
std::size_t count_binaries(std::size_t n, double fraction);

/// Reorders an even number of masses into adjacent pairs, the heavier one first.
void pair_masses(std::span<double> masses, Pairing pairing, Random& random);

/// The second star relative to the first, at a random time on a randomly oriented Kepler orbit.
/// `gm` is G times the mass of both.
PhasePoint draw_orbit(const BinaryPopulation& population, double gm, double henon_length,
                      Random& random);

}  // namespace kickdrift
