#pragma once

#include <memory>

#include "core/held_bodies.hpp"

namespace kickdrift::model {

/// The card's passes as plain loops, round the CPU's sums. The model's runs take their results from
/// it, since the stand-in is too slow.
std::unique_ptr<HeldBodies> hold_on_cpu(std::unique_ptr<ShellSums> sums,
                                        double gravitational_constant);

}  // namespace kickdrift::model
