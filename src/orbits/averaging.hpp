// Averages over an orbit by Gauss's method: from the exact forces at a few of its points.
#pragma once

#include "orbits/forest.hpp"

namespace kickdrift::orbits {

/// A point of an orbit, and its weight in a sum over the orbit.
struct Node {
  KeplerOrbit at;
  double weight = 0;
};

using Nodes = boost::container::small_vector<Node, 32>;

/// What a sum over the nodes makes of a rate.
enum class Sum {
  mean,
  /// Its integral less its mean, at the present phase: the true value less that of the mean orbit.
  short_period,
};

/// Evenly spaced in the eccentric anomaly, which suits an orbit that is perturbed from outside.
Nodes inner_nodes(const Ellipse& orbit, int count, Sum sum);

/// Evenly spaced in the true anomaly, which suits one that goes round another.
Nodes outer_nodes(const Ellipse& orbit, int count, Sum sum);

/// What the two parts of an orbit and a perturber do to each other, beyond what two points would.
struct Pulls {
  Vec3 on_orbit;  ///< The acceleration of the separation, for each unit of the perturber's G m.
  Vec3 on_perturber;
};

inline Vec3 inverse_square(Vec3 r) {
  const double r2 = norm_squared(r);
  return (1 / (r2 * std::sqrt(r2))) * r;
}

/// `perturber` is its place, from the centre of the orbit, and `field` the inverse square of that.
inline Pulls pulls_between(const Orbit& orbit, Vec3 separation, Vec3 perturber, Vec3 field) {
  const double share = orbit.share();
  const Vec3 from_first = inverse_square(perturber + share * separation);
  const Vec3 from_second = inverse_square(perturber - (1 - share) * separation);
  return {orbit.is_pinned() ? from_second : from_second - from_first,
          orbit.first_gm * (field - from_first) + orbit.second_gm * (field - from_second)};
}

}  // namespace kickdrift::orbits
