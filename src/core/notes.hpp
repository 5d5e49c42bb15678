#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/close_pairs.hpp"
#include "core/events.hpp"

// What the processes remember from one interval to the next. They keep nothing themselves, so a
// rollback or a restart cannot leave them out of step with the stars.
namespace kickdrift {

/// A binary that the log follows.
struct KnownBinary {
  RowPair rows;
  Elements orbit;          ///< When it was last seen undisturbed,
  Elements earlier_orbit;  ///< and one interval before that.
  bool is_hard = false;
};

/// A star that has flown by another, to which it is not bound, on a strongly bent path.
struct Flyby {
  std::uint32_t row = 0;
  std::uint32_t other_row = 0;
  double velocity_change = 0;
  double time = 0;  ///< Of the pericentre, in the run's units.
};

/// A flyby that may prove to have thrown a star out.
struct Candidate {
  std::uint32_t row = 0;
  double velocity_change = 0;
  Event ejection;
};

/// Since when the bound mass has been under `run.stop_at_bound_fraction`.
struct Decline {
  double fraction = 0;
  double since = 0;  ///< On the user's clock, as is the next.
  double until = 0;  ///< The run ends if it stays under for so long.
  bool is_final = false;
};

/// What dynamical friction acts on.
struct Drag {
  std::vector<std::uint8_t> members;  ///< For each star, as of the last census.
  double half_mass_radius = 0;
  double time = 0;  ///< Of the last kick, in steps of `run.dt`.
};

struct Notes {
  double kt = 0;  ///< Two thirds of a member's mean kinetic energy. A hard binary is bound by more.
  double least_velocity_change = 0;  ///< Gentler flybys are not reported.
  std::vector<KnownBinary> binaries;
  std::vector<Candidate> candidates;
  std::vector<std::uint8_t> has_left;  ///< For each star: whether it is out of the cluster already.
  std::optional<Decline> decline;
  Drag drag;
};

}  // namespace kickdrift
