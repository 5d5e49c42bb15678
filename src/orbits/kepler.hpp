// The two-body problem.
#pragma once

#include "core/forest.hpp"
#include "core/kepler_orbit.hpp"

namespace kickdrift::orbits {

inline KeplerOrbit orbit_of(const Point& first, const Point& second) {
  return {first.gm + second.gm, separation(first, second), second.velocity - first.velocity};
}

/// Any conic, a time later or earlier. A radial one bounces.
KeplerOrbit kepler_drift(const KeplerOrbit& orbit, double duration);

/// The way from a point of a conic through its pericentre to that point's mirror image.
struct Passage {
  KeplerOrbit beyond;
  double duration = 0;  ///< Negative if the pericentre lies in the past.
};

/// For any conic but a circle.
Passage pass_pericentre(const KeplerOrbit& orbit);

/// A bound orbit by its elements.
struct Ellipse {
  explicit Ellipse(const KeplerOrbit& orbit);
  /// At the pericentre. `shape` may be a little off, as after a step of an integrator.
  Ellipse(double total_gm, double semi_major_axis, const OrbitShape& rough_shape);

  /// At the eccentric anomaly of this cosine and sine.
  KeplerOrbit at(double cosine, double sine) const;

  double gm;
  double a;
  double e;
  OrbitShape shape;
  Vec3 pericentre;     ///< A unit vector, defined for a circle too.
  double anomaly = 0;  ///< The eccentric one.
};

/// The nearest shape whose vectors are at right angles, and whose squares add up to 1.
OrbitShape normalised(OrbitShape shape);

/// A bound orbit with another size and shape, and the mean longitude that it has after `duration`.
KeplerOrbit reshaped(const KeplerOrbit& orbit, double semi_major_axis, const OrbitShape& shape,
                     double duration = 0);

/// The shape with another eccentricity, and its pericentre turned by `angle` in the same plane.
OrbitShape precessed(const OrbitShape& shape, double eccentricity, double angle);

/// The circle of `radius` about the mass `gm`, in the plane and at the longitude of `orbit`.
KeplerOrbit circle_through(const KeplerOrbit& orbit, double gm, double radius);

}  // namespace kickdrift::orbits
