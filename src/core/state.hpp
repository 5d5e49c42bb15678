#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/close_pairs.hpp"
#include "core/field_clock.hpp"
#include "core/flyby.hpp"
#include "core/forest.hpp"
#include "core/life.hpp"
#include "core/notes.hpp"
#include "core/step_errors.hpp"
#include "core/tuning.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

/// What the stars have gained from anything but gravity, which is negative if they have lost.
struct EnergyBudget {
  double removals = 0;
  double friction = 0;
  double stellar_evolution = 0;
  double collisions = 0;
  double relativity = 0;
  double edits = 0;  ///< By the user of a live simulation, or by their force.

  double total() const {
    return removals + friction + stellar_evolution + collisions + relativity + edits;
  }
};

/// What `nested` has done, in pair forces of its few-body solver. No clock has a part in it.
struct Work {
  double total = 0;
  double repeated = 0;  ///< The part that was thrown away.

  // Since the last tuning.
  double top = 0;    ///< What its steps would have cost with no close pair and no repeat,
  double extra = 0;  ///< and what the ladder has taken beyond that.

  Work& operator+=(const Work& more) {
    return *this = {total + more.total, repeated + more.repeated, top + more.top,
                    extra + more.extra};
  }
};

/// What the ladder knows of its own errors in the present interval, in tolerances.
struct Errors {
  double residual = 0;
  Rounding rounding;

  void operator+=(const Errors& more) {
    residual += more.residual;
    rounding += more.rounding;
  }
};

/// Stars that stay together, as the detached ones see them.
struct Attractor {
  double gm = 0;
  PhasePoint centre;  ///< Relative to the frame's origin.
};

/// The escapers that no longer pull. They wait until the state is settled, and then catch up.
struct Tails {
  std::vector<std::uint8_t> is_detached;  ///< For each star, or none.
  double time = 0;                        ///< Of their rows, on the field's clock.
  PhasePoint origin;                      ///< The frame's at that time, as are the next.
  std::vector<Attractor> attractors;

  bool holds(std::uint32_t row) const { return row < is_detached.size() && is_detached[row] != 0; }
};

/// All that later steps depend on. A rollback is an assignment, and a checkpoint stores it whole.
struct State {
  Particles stars;
  std::vector<Life> lives;  ///< One for each star, or none if they are plain points.

  /// The rows of its stars are up to date only once the method has settled the state.
  Forest forest;
  /// For each star, or none: how much wider than usual its errors have made its radius.
  std::vector<std::uint8_t> widening;
  /// For each star, or none: how fast the top rung's pull on its body changed in the last step.
  std::vector<Vec3> jerk;
  Tails tails;

  /// In steps of `run.dt` from the start. Steps end on multiples of their length, which differs
  /// from that by a power of two, or else at the end of an interval.
  double time = 0;
  double interval_end = 0;      ///< In the same unit.
  std::uint64_t intervals = 0;  ///< That have ended.
  std::uint64_t steps = 0;      ///< That lead here, of whatever length.
  /// After a user's edit, where the interval truly ends. Up to there `interval_end` is only the
  /// next check of the guard, one step on, so that the next edit wastes little work.
  std::optional<double> edited_end;
  Tuning tuning;

  /// At the start of the interval, less all that has been exchanged. NaN if it is yet to be summed.
  double conserved_energy = not_defined;
  EnergyBudget exchanged;
  double restored_energy = 0;  ///< By rescaling orbits.
  double removed_mass = 0;
  FieldClock clock;
  Work work;
  Errors errors;

  // These name stars by their rows, which `apply` renumbers.
  std::vector<RowPair> bound_pairs;   ///< Of neighbouring bodies, at the end of the last step.
  std::vector<Collision> collisions;  ///< In the last step, which then ends the interval.
  std::vector<Flyby> flybys;          ///< Of this interval so far, timed from the start of the run.
  Notes notes;
};

}  // namespace kickdrift
