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

/// The |E| that sets the unit of length, G M^2 / 4|E|, from K and |W|. That length grows without
/// limit as E nears zero, so it is held to two virial radii.
inline double henon_depth(double kinetic, double binding) {
  return std::fmax(binding - kinetic, binding / 4);
}

}  // namespace kickdrift
