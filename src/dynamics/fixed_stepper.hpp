#pragma once

#include <memory>

#include "core/backend.hpp"
#include "dynamics/integrators.hpp"
#include "dynamics/stepper.hpp"

namespace kickdrift {

/// Takes equal steps of `dt`, which is in the run's units and negative in a backward run.
/// `stars` are those that `backend` holds.
std::unique_ptr<Stepper> make_fixed_stepper(Backend& backend, const Particles& stars,
                                            const Integrator& integrator, double dt);

}  // namespace kickdrift
