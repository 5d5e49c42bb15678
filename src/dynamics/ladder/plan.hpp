#pragma once

#include "core/gravity.hpp"
#include "dynamics/few_body/rules.hpp"

namespace kickdrift::ladder {

/// What the ladder goes by during an interval. Rung k has 2^-k of the top one's step and radius.
struct Plan {
  double radius = 0;  ///< Infinite if all the bodies are one group.
  int dense_rungs = 1;
  double sum_cost = 1;    ///< Of the back end's sums, over those of one core.
  double rounding = 0;    ///< A residual under this, times G, may be that of the sums.
  few_body::Rules rules;  ///< With the top rung's step.

  // Of the cluster.
  double length = 0;
  double typical_gm = 0;  ///< Of a star. A tracer's errors are judged as if it had this mass.

  Gravity gravity;  ///< Its field has the steady terms alone, and no point mass that is a body.

  double radius_of(int rung) const { return std::ldexp(radius, -rung); }
  /// Every pair within it is listed, and those beyond it are left to the back end.
  double listed_radius() const { return radius_of(dense_rungs - 1); }
};

}  // namespace kickdrift::ladder
