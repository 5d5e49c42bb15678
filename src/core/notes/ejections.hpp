#pragma once

#include <cstdint>
#include <vector>

#include "core/events.hpp"

namespace kickdrift {

/// A flyby that may prove to have thrown a star out.
struct Candidate {
  std::uint32_t row = 0;
  double velocity_change = 0;
  Event ejection;
};

/// What the log of ejections remembers.
struct EjectionNotes {
  double least_velocity_change = 0;  ///< Gentler flybys are not reported.
  std::vector<Candidate> candidates;
  std::vector<std::uint8_t> has_left;  ///< For each star: whether it is out of the cluster already.
};

}  // namespace kickdrift
