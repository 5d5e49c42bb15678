#pragma once

#include <vector>

#include "core/state.hpp"

namespace kickdrift {

/// The stars at an output time, in a state that a run can go on from.
struct Sample : State {
  std::vector<double> potential;
  Events events;  ///< Of the processes that have acted on this copy alone.

  /// From the processes and from a changing field.
  double energy_gained() const { return exchanged.total() + clock.work; }
};

}  // namespace kickdrift
