// One step of a method, between the kicks of a user's force. The method has entered the state.
#pragma once

#include "dynamics/parts.hpp"

namespace kickdrift {

/// Where a whole step from this state ends: on a multiple of its length, or else at `limit`.
double end_of_step(const State& state, double limit);

/// A collision, or steps that have become too dear, end the interval with it.
StepReport take_step(const DriverParts& parts, State& state);

/// For an output between two steps. `length` is in steps of `run.dt`. It leaves the state up to
/// date.
void take_short_step(const DriverParts& parts, double length, State& state);

}  // namespace kickdrift
