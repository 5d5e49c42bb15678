#pragma once

#include <algorithm>
#include <cmath>

#include "kickdrift/vec3.hpp"

/// The long-range part of a split force. A mass m at separation r pulls with m g(r) r, where
///
///     g = 1 / r^3                                    beyond the split radius h,
///     g = (1 + c1 u + c2 u^2 + c3 u^3) / h^3         inside it, with u = 1 - r^2 / h^2.
///
/// Those are the first terms of the Taylor series of 1 / r^3 at h. Kicks sample a passing star's
/// pull, so their error is set by how smooth it is there.
namespace kickdrift::smooth_law {

inline constexpr double c1 = 3.0 / 2;
inline constexpr double c2 = 15.0 / 8;
inline constexpr double c3 = 35.0 / 16;
/// g h^3 at r = 0.
inline constexpr double central = 1 + c1 + c2 + c3;

/// g at the squared separation `r2`, where Newton's is `newton`. An `inverse_radius` of zero gives
/// no force.
KD_HOST_DEVICE inline double force_factor(double r2, double inverse_radius, double newton) {
  const double w2 = inverse_radius * inverse_radius;
  const double w3 = w2 * inverse_radius;
  const double depth = 1 - r2 * w2;
  const double u = depth > 0 ? depth : 0;
  return (newton < w3 ? newton : w3) + w3 * u * (c1 + u * (c2 + u * c3));
}

}  // namespace kickdrift::smooth_law

namespace kickdrift {

/// The smooth law of one radius, less that of a larger one. Either may be infinite.
struct Shell {
  double inner = HUGE_VAL;
  double outer = HUGE_VAL;

  double force_factor(double r2) const {
    const double newton = 1 / (r2 * std::sqrt(r2));
    return smooth_law::force_factor(r2, 1 / inner, newton) -
           smooth_law::force_factor(r2, 1 / outer, newton);
  }
};

}  // namespace kickdrift
