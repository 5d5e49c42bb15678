#pragma once

#include <cmath>

namespace kickdrift {

/// The units in which a cluster has G = M = 1 and E = -1/4 (Hénon 1971), given in the run's units.
struct HenonUnits {
  double mass = 1;
  double length = 1;
  double gravitational_constant = 1;

  double velocity() const { return std::sqrt(gravitational_constant * mass / length); }
  double time() const { return length / velocity(); }
};

}  // namespace kickdrift
