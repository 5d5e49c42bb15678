#pragma once

#include <cstdint>

namespace kickdrift {

/// A star that has flown by another, to which it is not bound, on a strongly bent path.
struct Flyby {
  std::uint32_t row = 0;
  std::uint32_t other_row = 0;
  double velocity_change = 0;
  double time = 0;  ///< Of the pericentre, in the run's units.
};

}  // namespace kickdrift
