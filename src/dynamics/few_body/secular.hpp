// Bodies whose orbits are all averaged: binaries, and stable multiples of any shape.
#pragma once

#include "dynamics/effort.hpp"
#include "dynamics/few_body/rules.hpp"

namespace kickdrift::few_body {

/// Whether a multiple is stable, and averaging over its outer orbits would leave out nothing that
/// matters. More is asked of one that `is_new` to that.
bool can_be_secular(orbits::Tree tree, const Rules& rules, bool is_new);

/// Adds to the record of a multiple that it has been followed for another `duration`.
void note_followed(std::span<Orbit> tree, double duration);

/// Adds to each shape what it swings by within the outermost orbit, times `sign`.
void add_swings(Orbits& orbits, double sign, const Rules& rules);

/// Moves the orbits of a body that is alone, and returns the time that it has covered. It stops
/// short where two stars merge, or a multiple can no longer be secular.
double evolve_alone(Orbits& orbits, double duration, const Rules& rules, Effort& effort);

/// For so long, `evolve_alone` will not stop short.
double quiet_time(orbits::Tree tree, const Rules& rules);

/// Brings a body that has had no need of a solver since its epoch up to `time`, with its turn.
void catch_up(Body& body, double time, const Rules& rules, Effort& effort);

}  // namespace kickdrift::few_body
