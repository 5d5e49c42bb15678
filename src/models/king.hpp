#pragma once

#include <vector>

#include "models/cluster.hpp"

namespace kickdrift {

/// One radius of a lowered isothermal sphere, in units of the King radius r0 and of sigma, with
/// G = 1.
struct KingShell {
  double radius;
  double depth;  ///< W, the potential below that at the tidal radius.
  double enclosed_mass;
};

/// Solves Poisson's equation outwards. The last shell is at the tidal radius. There are none if the
/// model has no edge.
std::vector<KingShell> solve_king(double w0, double truncation = 1);

/// In King radii, and in the plane of the equator if the model rotates.
double tidal_radius_of(KingModel model);

}  // namespace kickdrift
