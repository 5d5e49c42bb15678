// The restart layouts of earlier releases: `fixed-step` 1 and `nested` 1 of 0.1.0, and `state` 1 of
// 0.2.0. Of each only the start of the interval is kept, which the driver then tunes and regroups.
#pragma once

#include "dynamics/progress.hpp"

namespace kickdrift {

bool is_early_layout(const RestartState& restart);

/// Those of 0.1.0 hold only what changed in such a run. The rest is taken from its `first` state.
Progress read_early_layout(const RestartState& restart, const State& first);

}  // namespace kickdrift
