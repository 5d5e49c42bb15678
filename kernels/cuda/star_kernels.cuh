#pragma once

#include "core/frame.hpp"
#include "kernels/cuda/pair_sum.cuh"

// The work that is done star by star. Each function queues one kernel.
namespace kickdrift::gpu {

struct DeviceStars {
  DeviceSpan<Vec3> position;
  DeviceSpan<Vec3> velocity;
  DeviceSpan<Vec3> acceleration;
};

/// Everything that has been asked for since the last pair sum, in the order in which it is done.
/// Nothing is merged, so the bits are those of one kernel for each.
struct Backlog {
  static constexpr int most_moves = 4;

  struct Move {
    bool is_kick = false;
    double dt = 0;
  };

  Slabs slabs;  ///< If there are any, their total becomes the acceleration.

  DeviceSpan<const FieldTerm> field;  ///< If it has terms, their tide is added.
  DeviceSpan<const Vec3> summed_at;
  FallingFrame frame;

  Move moves[most_moves];
  int move_count = 0;

  DeviceSpan<Vec3> probe;  ///< If there is one, it is set to x + displacement a.
  double displacement = 0;

  enum class Stage { none, forces, move, probe };

  /// The last that has work. What belongs to an earlier one must wait for the next backlog.
  Stage stage = Stage::none;
};

void enqueue_backlog(const DeviceStars& stars, const Backlog& backlog);

/// The end of a sum whose result goes to the host. Either result may be left out.
struct Harvest {
  Slabs slabs;
  DeviceSpan<Vec3> pulls;  ///< Their totals.

  DeviceSpan<const Vec3> position;
  DeviceSpan<const FieldTerm> field;
  FallingFrame frame;
  DeviceSpan<Vec3> tides;  ///< Of that field, which may have no terms.
};

void enqueue_harvest(const Harvest& harvest);

/// Adds the pull of `terms` at `offsets` to `acceleration`, and writes its power on each star.
void enqueue_changing_field(DeviceSpan<Vec3> acceleration, DeviceSpan<const Vec3> offsets,
                            DeviceSpan<const FieldTerm> terms, const FallingFrame& frame,
                            DeviceSpan<FieldPower> powers);

/// For slabs of one component.
void enqueue_totals(const Slabs& slabs, DeviceSpan<double> totals);

}  // namespace kickdrift::gpu
