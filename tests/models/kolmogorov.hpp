#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace kickdrift::model_test {

/// Kolmogorov's statistic, sqrt(n) times the largest gap between the samples' distribution and
/// `cumulative`.
template <class Cumulative>
double kolmogorov(std::vector<double> samples, const Cumulative& cumulative) {
  std::ranges::sort(samples);
  const auto n = static_cast<double>(samples.size());
  double gap = 0;
  for (std::size_t k = 0; k < samples.size(); ++k) {
    const double expected = cumulative(samples[k]);
    if (std::isnan(expected)) return expected;
    gap = std::max({gap, expected - k / n, (k + 1) / n - expected});
  }
  return gap * std::sqrt(n);
}

/// A true sample exceeds this once in a thousand.
inline constexpr double kolmogorov_limit = 1.95;

}  // namespace kickdrift::model_test
