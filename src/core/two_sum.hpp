#pragma once

#include "kickdrift/vec3.hpp"

namespace kickdrift {

/// A sum with no rounding error: it is exactly `rounded` + `lost`.
struct ExactSum {
  Vec3 rounded;
  Vec3 lost;
};

/// Knuth's two-sum, which holds whichever term is the larger.
constexpr ExactSum two_sum(Vec3 a, Vec3 b) {
  const Vec3 rounded = a + b;
  const Vec3 taken_from_b = rounded - a;
  return {rounded, (a - (rounded - taken_from_b)) + (b - taken_from_b)};
}

}  // namespace kickdrift
