#pragma once

#include <cstdint>
#include <vector>

#include "core/events.hpp"
#include "core/state.hpp"

namespace kickdrift {

/// What a process wants done to the stars.
struct Changes {
  struct Edit {
    std::uint32_t row = 0;
    double mass = 0;  ///< The new one.
    Vec3 kick;
    Vec3 shift;
  };

  std::vector<Edit> edits;
  std::vector<std::uint32_t> removed;  ///< Rows. At least one star must stay.
  std::vector<Life> lives;             ///< Of all the stars, or none if they stay as they are.
  Events events;
  double EnergyBudget::*account = nullptr;  ///< Where the change of energy is booked.
  Vec3 origin_kick;                         ///< Given to the frame's origin, and so to every star.

  /// They get the last rows, and `lives` has theirs too. If they have components, their list of
  /// names begins with that of the others.
  Particles added;

  std::vector<std::uint8_t> is_detached;  ///< For all the stars, or none if they stay as they are.

  bool alters_stars() const {
    return !edits.empty() || !removed.empty() || !lives.empty() || origin_kick != Vec3{} ||
           added.size() > 0 || !is_detached.empty();
  }
};

/// The only function that changes masses or the number of stars. The stars that stay keep their
/// order, and every row that `state` holds is renumbered. It must be settled. The caller books the
/// energy.
void apply(const Changes& changes, double gravitational_constant, State& state);

/// The part of that which takes rows out of everything, and books nothing.
void drop_stars(const std::vector<std::uint32_t>& rows, State& state);

}  // namespace kickdrift
