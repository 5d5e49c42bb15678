// How short a step must be while a body or a cloud of the field goes by.
#pragma once

#include "core/gravity.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

struct PlannedSteps {
  double dt = 0;
  int count = 0;
  double per_passage = 0;  ///< So many must fit into the time in which a body goes its distance.
  double tolerated = 0;    ///< The energy that all of them may lose.
};

/// Whether such steps from `clock` on are short enough. A few stars try them as free points.
bool follows_passages(const Particles& stars, const Gravity& gravity, const FieldClock& clock,
                      const PlannedSteps& steps);

/// The longest step that cannot adapt, for a cluster that starts at `point`. It would follow each
/// body, and the least cloud, if they came as near as they could.
double step_for_passages(const Gravity& gravity, const PhasePoint& point);

}  // namespace kickdrift
