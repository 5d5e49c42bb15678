#pragma once

#include <optional>

#include "core/restart_state.hpp"
#include "dynamics/encounters/guard.hpp"

namespace kickdrift::encounters {

/// The cluster at a time when the guard has passed it.
struct Landmark {
  Phase phase;
  std::uint64_t step = 0;  ///< Whole steps from the start of the run.
  int halvings = 0;        ///< Of the step, in the interval that begins here.
  Energy energy;
};

/// How far a run has come, which is what a checkpoint holds.
struct Progress {
  Landmark start;               ///< Of the present interval,
  std::optional<Landmark> end;  ///< and its end, once it is accepted.
  std::uint64_t substeps = 0;   ///< Steps of the halved length from `start`,
  std::optional<Phase> now;     ///< which lead here, if there are any.
};

RestartState to_restart_state(const Progress& progress);

/// `stars` supply the masses and IDs. Throws InputError if `state` is not one of such a run.
Progress from_restart_state(const RestartState& state, const Particles& stars);

}  // namespace kickdrift::encounters
