// Compiled with -ffast-math, and by Highway once for each instruction set.
#include "kernels/cpu/baseline_loop.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/baseline_loop.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kickdrift::cpu::HWY_NAMESPACE {

void double_loop(BaselineArrays stars, double softening) {
  const auto [x, y, z, mass, acceleration, n] = stars;
  for (std::ptrdiff_t i = 0; i < n; ++i) {
    double ax = 0;
    double ay = 0;
    double az = 0;
    for (std::ptrdiff_t j = 0; j < n; ++j) {
      const double dx = x[j] - x[i];
      const double dy = y[j] - y[i];
      const double dz = z[j] - z[i];
      const double inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + softening * softening);
      const double pull = mass[j] * inverse * inverse * inverse;
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    acceleration[3 * i] = ax;
    acceleration[3 * i + 1] = ay;
    acceleration[3 * i + 2] = az;
  }
}

}  // namespace kickdrift::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kickdrift::cpu {

HWY_EXPORT(double_loop);

void baseline_loop(const BaselineArrays& stars, double softening) {
  HWY_DYNAMIC_DISPATCH(double_loop)(stars, softening);
}

}  // namespace kickdrift::cpu
#endif
