#pragma once

#include "core/gravity.hpp"
#include "dynamics/method.hpp"

namespace kickdrift {

/// Takes the method's step of `length`, in steps of `dt`, from `now`. Where the field changes
/// abruptly the step is cut, and a jump of the energy is booked as the field's work.
StepReport cut_step(Method& method, const Gravity& gravity, const State& now, double length,
                    double dt, bool may_stop);

}  // namespace kickdrift
