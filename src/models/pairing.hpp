#pragma once

#include <span>

#include "models/cluster.hpp"
#include "models/random.hpp"

namespace kickdrift {

/// How many binaries `n` stars hold if `fraction` of the systems are binaries.
std::size_t count_binaries(std::size_t n, double fraction);

/// Reorders an even number of masses into adjacent pairs, the heavier one first.
void pair_masses(std::span<double> masses, Pairing pairing, Random& random);

struct Pairs {
  std::size_t count = 0;
  std::vector<std::size_t> with_third;  ///< Those that a third star orbits, ascending.
};

/// Puts the members of binaries first, as such pairs, and then the third stars. No mass is changed,
/// so the mass function stays whole (Oh, Kroupa & Pflamm-Altenburg 2015).
Pairs form_multiples(std::span<double> masses, const BinaryPopulation& population, Random& random);

}  // namespace kickdrift
