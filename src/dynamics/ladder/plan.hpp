#pragma once

#include "core/gravity.hpp"
#include "core/step_errors.hpp"
#include "core/widths.hpp"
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

  /// Nearer bodies are left out of the distant tide, if this is beyond the listed radius.
  double unsampled_radius = 0;
  double least_flyby = 0;  ///< The change of a velocity from which one is noted, or zero for none.

  Gravity gravity;  ///< Its field has the steady terms alone, and no point mass that is a body.

  double radius_of(int rung) const { return std::ldexp(radius, -rung); }
  /// Every pair within it is listed, and those beyond it are left to the back end.
  double listed_radius() const { return radius_of(dense_rungs - 1); }

  /// Speed counts only if the bodies are `to_move`. The stars of binaries that are yet to be joined
  /// are so fast that each would list much of the cluster. A fast body keeps its radius when the
  /// guard halves the step, or its error would not fall.
  WidthRule widths(bool to_move) const {
    const double dt = rules.step;
    return {
        radius,
        dt,
        thresholds::stiffest_pull * std::pow(radius, 3) / (smooth_law::central * std::pow(dt, 2)),
        to_move ? thresholds::fewest_crossing_steps * dt : 0,
        typical_gm,
        length};
  }

  ReachRule reaches(int rung) const {
    return {radius_of(rung), listed_radius(),
            std::cbrt(thresholds::lightest_perturber / rules.averaging_limit()), length};
  }

  RoundingRule rounding_in(double dt) const {
    return {1 / listed_radius(), 0x1p-25 * dt / rules.tolerated()};
  }
};

}  // namespace kickdrift::ladder
