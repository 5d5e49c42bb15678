#pragma once

#include <optional>

#include "core/restart_state.hpp"
#include "core/state.hpp"
#include "dynamics/method.hpp"

namespace kickdrift {

/// How far a run has come, which is what a checkpoint holds.
struct Progress {
  State start;  ///< Of the present interval.
  /// Where that interval has ended, if the guard has passed it. A collision may end it early.
  std::optional<double> accepted_end;
  std::optional<State> now;  ///< Where the present pass through it is, if it has taken a step.
  bool has_notes = true;     ///< The layouts of release 0.1.0 have none.
};

/// In the layout `state`.
RestartState to_restart_state(Progress progress);

/// Reads that layout, and those of earlier releases. The first of them take all but their positions
/// and velocities from `stars`, and their tuning from `method`. Throws InputError if it is damaged.
Progress from_restart_state(const RestartState& restart, const Particles& stars, Method& method);

}  // namespace kickdrift
