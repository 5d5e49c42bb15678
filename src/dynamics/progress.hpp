#pragma once

#include <optional>

#include "core/restart_state.hpp"
#include "core/state.hpp"
#include "dynamics/method.hpp"
#include "dynamics/sample.hpp"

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

/// What a live simulation holds besides its progress.
struct Pause {
  Sample sample;  ///< That it shows, and that an edit starts from.
  Events log;
  std::uint64_t largest_id = 0;
  double miss_distance = not_defined;  ///< From the observed orbit, as is the next.
  double miss_speed = not_defined;
};

/// Its arrays go beside those of the progress.
void add_pause(Pause pause, RestartState& restart);

/// Throws InputError if there is none, or it is damaged.
Pause read_pause(const RestartState& restart);

}  // namespace kickdrift
