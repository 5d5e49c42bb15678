#include "analysis/tides.hpp"

#include <cmath>
#include <limits>

namespace kickdrift {

double tidal_strength(const Field& field, Vec3 position) {
  const double r = norm(position);
  if (r == 0) return 0;
  const auto outward_pull = [&](double scale) {
    return dot(field_acceleration(field, scale * position), position) / r;
  };
  constexpr double step = 1e-5;  // Leaves errors of 1e-10 from both truncation and rounding.
  const double stretch = (outward_pull(1 + step) - outward_pull(1 - step)) / (2 * step * r);
  const double omega_squared = -outward_pull(1) / r;
  // In a uniform sphere the two cancel, and what is left is rounding.
  const double strength = omega_squared + stretch;
  return strength > 1e-8 * omega_squared ? strength : 0;
}

double jacobi_radius(double gm, double strength) {
  return strength > 0 ? std::cbrt(gm / strength) : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace kickdrift
