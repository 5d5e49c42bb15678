#pragma once

#include <vector>

namespace kickdrift {

/// One radius of a King (1966) model, in units of the King radius r0 and of sigma, with G = 1.
struct KingShell {
  double radius;
  double depth;  ///< W, the potential below that at the tidal radius.
  double enclosed_mass;
};

/// Solves Poisson's equation outwards. The last shell is at the tidal radius.
std::vector<KingShell> solve_king(double w0);

}  // namespace kickdrift
