// What a step of `nested` knows of its own errors, as both processors compile it.
#pragma once

#include "core/kepler_orbit.hpp"
#include "core/smooth_law.hpp"

namespace kickdrift {

/// What the three kicks of one rung's step do to a body.
///
/// They give it the energy of their forces times its velocities at those instants. The rung's
/// potential falls by the integral of the force along any path between its places. The residual is
/// the difference. It is of fifth order in the step on a smooth path, and large on one that bends
/// or goes round between the kicks. Two bodies that deflect each other have opposite first-order
/// terms, so it is judged by groups.
class KickWork {
 public:
  /// `velocity` is the mean of those before and after the kick.
  ///
  /// The path is the parabola through the three places. With the pulls F and the ways d and e
  /// between them, the integral along it is
  ///
  ///     (F0 + F2) (d + e) / 2 + 2/3 [(F1 - F0) e - (F2 - F1) d]
  ///       = 4/9 (F0 + 2 F1) d + [(4 F1 - F0) / 6 + F2 / 2] (e - d / 3).
  ///
  /// In the second form, one place and one pull are all that must be kept between kicks.
  KD_HOST_DEVICE void note(int kick, double dt, Vec3 position, Vec3 velocity, Vec3 pull) {
    const Vec3 way = position - place_;
    if (kick == 0) {
      residual_ = 0;
      place_ = position;
      pull_ = pull;
    } else if (kick == 1) {
      residual_ -= 4.0 / 9 * dot(pull_ + 2 * pull, way);
      place_ = position + (1.0 / 3) * way;
      pull_ = (1.0 / 6) * (4 * pull - pull_);
    } else {
      residual_ -= dot(pull_ + 0.5 * pull, way);
    }
    residual_ += dt * dot(pull, velocity);
  }

  /// For each unit of mass, after the last kick.
  KD_HOST_DEVICE double residual() const { return residual_; }

 private:
  Vec3 place_;
  Vec3 pull_;
  double residual_ = 0;
};

/// Adds a kick's pull to the `trend` of those before it in the step. After all three, that is how
/// much the next half step will add to the last. The error of this extrapolation has no third
/// derivative in it, which would damp every flyby a little.
KD_HOST_DEVICE inline Vec3 trend_after(int kick, Vec3 trend, Vec3 pull) {
  return kick == 0 ? 0.5 * pull : trend + (kick == 1 ? -2.0 : 1.5) * pull;
}

/// The variances of the energy errors that sums in floats would make, in tolerances.
struct Rounding {
  double of_positions = 0;
  double of_pulls = 0;

  KD_HOST_DEVICE void operator+=(const Rounding& more) {
    of_positions += more.of_positions;
    of_pulls += more.of_pulls;
  }
};

struct RoundingRule {
  double inverse_radius = 0;  ///< Of the shortest rung that is summed.
  double scale = 0;           ///< A float's rounding times the step, over the tolerated error.

  /// Of two neighbours, with 1 / r^3. The first is at `place` from the middle of the cluster.
  KD_HOST_DEVICE Rounding of(const KeplerOrbit& orbit, double inverse_cube, double gm_product,
                             Vec3 place) const {
    const double steepest = smooth_law::central * inverse_radius * inverse_radius * inverse_radius;
    const double slope = 2 * inverse_cube < steepest ? 2 * inverse_cube : steepest;
    const double error = scale * gm_product * slope;
    const double variance = error * error * norm_squared(orbit.velocity);
    return {variance * norm_squared(place), variance * 10 * norm_squared(orbit.separation)};
  }
};

}  // namespace kickdrift
