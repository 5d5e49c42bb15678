#pragma once

#include <cstdint>
#include <vector>

namespace kickdrift {

/// What dynamical friction acts on.
struct Drag {
  std::vector<std::uint8_t> members;  ///< For each star, as of the last census.
  double half_mass_radius = 0;
  double time = 0;  ///< Of the last kick, in steps of `run.dt`.
};

}  // namespace kickdrift
