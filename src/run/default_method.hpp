#pragma once

#include "run/initial_state.hpp"

// Steps and precision for a scenario that gives none, in the run's units. They depend on the start
// alone, and never on the end or the outputs.
namespace kickdrift {

/// For the integrators with one step for all stars.
double default_fixed_step(const InitialState& state);

/// Halves `dt` until it follows the patterns, the tidal tensors, and the orbits in gas.
double step_for_changing_field(const InitialState& state, double dt);

/// Halves `dt` until the error of the cluster's orbit in the field is under 1e-3
/// of the cluster's own energy scale, which is often 1e5 times smaller than the orbit's energy.
double step_for_orbit(const InitialState& state, const Recipe& recipe, double dt);

}  // namespace kickdrift
