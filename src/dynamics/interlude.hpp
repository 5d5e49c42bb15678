// What is done to a state between two intervals: by the processes, or by a user's edit. The energy
// that they give or take is booked. The method is left in the new state.
#pragma once

#include "dynamics/parts.hpp"
#include "dynamics/sample.hpp"

namespace kickdrift {

/// Tunes the interval that begins at `state`, and sets its end. `moment` looks at `state`.
void open_interval(const DriverParts& parts, const Moment& moment, State& state);

/// Lets each process act in turn at the end of an interval, and opens the next one. After an edit
/// the guard checks each step, and up to the interval's true end this only opens the next step.
Events close_interval(const DriverParts& parts, Balance balance, State& state);

/// Lets those processes act that also do so at outputs. Returns whether the stars have changed.
bool act_at_output(const DriverParts& parts, Sample& shown);

/// Makes a user's changes, and opens an interval that ends no later than the present one. Returns
/// the stars as they were edited, which that may regroup.
Sample edit(const DriverParts& parts, const Changes& changes, std::span<const double> potential,
            State& state);

}  // namespace kickdrift
