#pragma once

#include <memory>

#include "core/held_bodies.hpp"

// The sums that stand for the card's empty the host's caches, as a real card would not. So the
// card's answers are recorded, and the host is timed in a repeat of the run that only plays them.
namespace kickdrift::model {

std::unique_ptr<HeldBodies> taped(std::unique_ptr<HeldBodies> held);

/// From now on the answers come from the start of the tape.
void rewind_tape();

}  // namespace kickdrift::model
