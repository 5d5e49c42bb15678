#pragma once

namespace kickdrift {

/// Corrects a hardware estimate y of 1 / r straight to r^-Power, in one step.
///
/// With e = 1 - r^2 y^2, the exact value is y^Power (1 - e)^(-Power / 2). Its Taylor series, cut
/// after e^Degree, is made monic and shifted to lose its second term, which saves two operations.
/// With t = shift - r^2 y^2, it is `scale` y^Power times
///
///     t                          for degree 1,
///     t^2 + rest                 for degree 2,
///     (t^2 + slope) t + rest     for degree 3.
///
/// Kernels leave `scale` out, and it is applied once to each finished sum. It absorbs the rounding
/// of the other constants, which would otherwise bias every pair the same way.
template <class Real, int Power, int Degree>
struct RootSeries {
  static constexpr double c1 = Power / 2.0;
  static constexpr double c2 = c1 * (c1 + 1) / 2;
  static constexpr double c3 = c2 * (c1 + 2) / 3;

  static constexpr Real shift = Degree == 1   ? 1 + 1 / c1
                                : Degree == 2 ? 1 + c1 / (2 * c2)
                                              : 1 + c2 / (3 * c3);
  static constexpr double t0 = static_cast<double>(shift) - 1;  // t, where y is exact.
  static constexpr Real slope = c1 / c3 - 3 * t0 * t0;
  static constexpr Real rest = Degree == 2 ? 1 / c2 - t0 * t0 : 1 / c3 - (t0 * t0 + slope) * t0;
  static constexpr double scale = Degree == 1   ? 1 / t0
                                  : Degree == 2 ? 1 / (t0 * t0 + rest)
                                                : 1 / ((t0 * t0 + slope) * t0 + rest);
};

}  // namespace kickdrift
