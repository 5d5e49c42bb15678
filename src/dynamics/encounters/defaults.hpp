#pragma once

#include "dynamics/encounters/level.hpp"
#include "dynamics/encounters/nested.hpp"

// What follows from the three settings.
namespace kickdrift::encounters {

/// Hénon's units, unless one body holds most of the mass. G M^2 / 4|E| is then far wider than any
/// orbit, and is cut down by the part of M^2 that lies in pairs.
HenonUnits orbit_units(const Particles& stars, HenonUnits henon);

Splitting top_splitting(const NestedSettings& settings, double direction, const HenonUnits& henon,
                        double energy_scale);

/// How often the guard sums the energy.
std::uint64_t steps_per_interval(const NestedSettings& settings, const HenonUnits& henon);

/// Throws InputError if so many pairs lie within their radii that they would not fit in memory.
void refuse_crowding(const Particles& stars, const RadiusRule& radii,
                     double gravitational_constant);

}  // namespace kickdrift::encounters
