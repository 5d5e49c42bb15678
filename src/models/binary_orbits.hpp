#pragma once

#include <optional>

#include "core/events.hpp"
#include "kickdrift/particles.hpp"
#include "models/cluster.hpp"
#include "models/random.hpp"

namespace kickdrift {

/// What a binary's size may depend on, of the cluster around it.
struct BinarySetting {
  double gravitational_constant = 1;
  double henon_length = 1;
  double kt = 0;  ///< Two thirds of a system's mean kinetic energy.
};

/// The semi-major axis is NaN if these masses have no orbit as hard as the population asks.
Elements draw_elements(const BinaryPopulation& population, double primary, double secondary,
                       const BinarySetting& setting, Random& random);

struct TripleElements {
  Elements inner;
  Elements outer;
};

/// Both orbits follow the population's law, and are drawn again until they are stable together.
/// There is nothing if they never are.
std::optional<TripleElements> draw_triple(const BinaryPopulation& population, double primary,
                                          double secondary, double third,
                                          const BinarySetting& setting, Random& random);

/// The second star relative to the first, at a random time on a randomly oriented Kepler orbit.
/// `gm` is G times the mass of both.
PhasePoint draw_orbit(const Elements& elements, double gm, Random& random);

/// Appends a star that lies at a `share` of the `orbit` from `centre`, with all its digits.
void add_member(Particles& stars, double mass, PhasePoint centre, double share, PhasePoint orbit);

}  // namespace kickdrift
