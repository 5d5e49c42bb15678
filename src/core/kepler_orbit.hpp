#pragma once

#include <algorithm>
#include <cmath>

#include "core/events.hpp"
#include "kickdrift/vec3.hpp"

namespace kickdrift {

/// The shape and orientation of a bound orbit: e points to the pericentre, j along the angular
/// momentum, and e^2 + j^2 = 1. It also serves for their changes.
struct OrbitShape {
  Vec3 e;
  Vec3 j;

  OrbitShape& operator+=(const OrbitShape& other) { return *this = *this + other; }
  OrbitShape operator+(const OrbitShape& other) const { return {e + other.e, j + other.j}; }
  friend OrbitShape operator*(double factor, const OrbitShape& shape) {
    return {factor * shape.e, factor * shape.j};
  }
  bool operator==(const OrbitShape&) const = default;
};

KD_HOST_DEVICE inline double mean_motion(double gm, double semi_major_axis) {
  return std::sqrt(gm / semi_major_axis) / semi_major_axis;
}

/// The motion of one body relative to another.
struct KeplerOrbit {
  double gm = 0;  ///< Of both together.
  Vec3 separation;
  Vec3 velocity;

  /// Per unit reduced mass.
  KD_HOST_DEVICE double energy() const {
    return norm_squared(velocity) / 2 - gm / norm(separation);
  }
  /// Positive only if the orbit is bound.
  KD_HOST_DEVICE double semi_major_axis() const { return -gm / (2 * energy()); }
  /// NaN unless it is.
  KD_HOST_DEVICE double frequency() const { return mean_motion(gm, semi_major_axis()); }
  /// Points to the pericentre.
  Vec3 eccentricity_vector() const {
    return cross(velocity, cross(separation, velocity)) / gm - separation / norm(separation);
  }
  double eccentricity() const { return norm(eccentricity_vector()); }
  Elements elements() const { return {semi_major_axis(), eccentricity()}; }
  OrbitShape shape() const {
    return {eccentricity_vector(), cross(separation, velocity) / std::sqrt(gm * semi_major_axis())};
  }
  /// Of any conic.
  double pericentre() const {
    const double semi_latus_rectum = norm_squared(cross(separation, velocity)) / gm;
    return semi_latus_rectum /
           (1 + std::sqrt(std::max(0.0, 1 + 2 * energy() * semi_latus_rectum / gm)));
  }
  double apocentre() const { return 2 * semi_major_axis() - pericentre(); }
  /// The orbit of the same shape and phase whose size is `factor` times this one's.
  KeplerOrbit scaled(double factor) const {
    return {gm, factor * separation, velocity / std::sqrt(factor)};
  }
};

}  // namespace kickdrift
