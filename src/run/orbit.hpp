#pragma once

#include "core/field.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

/// Where a point that falls freely in `field` is after `duration`, which may be negative.
/// Throws InputError if the orbit cannot be followed so far.
PhasePoint follow_orbit(const PhasePoint& from, const Field& field, double duration);

}  // namespace kickdrift
