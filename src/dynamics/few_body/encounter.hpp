#pragma once

#include <vector>

#include "dynamics/effort.hpp"
#include "dynamics/few_body/rules.hpp"
#include "orbits/tide.hpp"

namespace kickdrift::few_body {

/// What lies outside a group, and acts on its bodies through the kicks.
class Surroundings {
 public:
  virtual ~Surroundings() = default;
  /// About G m / d^3 for the field alone. It is cheap.
  virtual double field_tide(Vec3 position, double time) const = 0;
  /// G times the energy of a body's stars in the tide of the field and all stars but `group`,
  /// beyond that of a point, or zero if that is too little to matter.
  virtual double tidal_energy(const Body& body, double time, const orbits::Rows& group) const = 0;
};

/// Moves a few bodies from `time` on under their own pull alone, and replaces them by the bodies
/// that their stars then make. Both lists are in the order of the rows. It is the one place where
/// bodies are joined, parted and merged.
///
/// Returns what the solver has lost of their energy, plus what the kicks will have gained by the
/// joining and parting, times G. Throws Impasse if they cannot be moved.
double solve(std::vector<Body>& bodies, double time, double duration, const Rules& rules,
             const Surroundings& surroundings, Effort& effort);

}  // namespace kickdrift::few_body
