#pragma once

#include <cmath>

#include "core/shell_sums.hpp"

// `ShellSums::sum_tides`, as both processors compute it.
namespace kickdrift {

struct alignas(16) PointMass {
  float x;
  float y;
  float z;
  float mass;
};

/// The pull, the diagonal of its gradient, and the rest of that, for one lane or thread.
inline constexpr int tide_components = 9;

/// Adds to the sums that lie `stride` apart, unless the source is within a unit of length.
template <int stride>
KD_HOST_DEVICE inline void add_tide(const PointMass& target, const PointMass& source, float* sums) {
  const float x = source.x - target.x;
  const float y = source.y - target.y;
  const float z = source.z - target.z;
  const float r2 = x * x + y * y + z * z;
  const float inverse_square = 1 / (r2 > 1 ? r2 : 1);
  const float tide = (r2 > 1 ? source.mass : 0) * inverse_square * std::sqrt(inverse_square);
  const float along = 3 * tide * inverse_square;
  const float terms[tide_components]{tide * x,
                                     tide * y,
                                     tide * z,
                                     along * x * x - tide,
                                     along * y * y - tide,
                                     along * z * z - tide,
                                     along * x * y,
                                     along * x * z,
                                     along * y * z};
  for (int c = 0; c < tide_components; ++c) sums[std::ptrdiff_t{c} * stride] += terms[c];
}

/// Factors into the units of that sum, whose length is the least distance that counts.
struct TideUnits {
  Vec3 centre;
  double length = 1;
  double mass = 1;
  double gravitational_constant = 1;

  KD_HOST_DEVICE PointMass point(Vec3 position, double own_mass) const {
    const Vec3 at = length * (position - centre);
    return {static_cast<float>(at.x), static_cast<float>(at.y), static_cast<float>(at.z),
            static_cast<float>(mass * own_mass)};
  }

  KD_HOST_DEVICE DistantPull result(const double (&sum)[tide_components]) const {
    const double pull = gravitational_constant / mass * length * length;
    return {pull * Vec3{sum[0], sum[1], sum[2]}, pull * length * Vec3{sum[3], sum[4], sum[5]},
            pull * length * Vec3{sum[6], sum[7], sum[8]}};
  }
};

}  // namespace kickdrift
