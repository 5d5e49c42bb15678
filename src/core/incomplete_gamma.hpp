#pragma once

#include <cmath>

#include "kickdrift/vec3.hpp"

namespace kickdrift {

/// The lower incomplete gamma function for 0 < a < 2, given `complete` = Gamma(a).
/// It is written here because Boost.Math's does not compile for the GPU.
KD_HOST_DEVICE inline double lower_gamma(double a, double x, double complete) {
  if (x > 40) return complete;  // The rest is below the last digit.
  const double prefactor = std::exp(a * std::log(x) - x);
  if (x < 2) {
    double series = 1;
    for (int k = 24; k > 0; --k) series = 1 + series * x / (a + k);
    return prefactor * series / a;
  }
  // Legendre's continued fraction for the upper function, kept as a ratio to divide only once.
  // Its error falls as exp(-4 sqrt(depth x)).
  const int depth = 4 + static_cast<int>(90 / x);
  double numerator = x + 2 * depth + 1 - a;
  double denominator = 1;
  for (int k = depth; k > 0; --k) {
    const double next = (x + 2 * k - 1 - a) * numerator - k * (k - a) * denominator;
    denominator = numerator;
    numerator = next;
  }
  return complete - prefactor * denominator / numerator;
}

}  // namespace kickdrift
