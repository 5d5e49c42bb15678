#include "dynamics/ladder/point_masses.hpp"

#include <numeric>

namespace kickdrift::ladder {

[[gnu::target_clones("avx2", "default")]] double PointMasses::potential_at(const Point& point,
                                                                           std::size_t first,
                                                                           std::size_t end) const {
  constexpr std::size_t lanes = 8;
  const Vec3 high = point.position;
  const Vec3 low = point.position_low;
  const auto depth = [&](std::size_t k) {
    const double r2 = norm_squared(Vec3{x_[k], y_[k], z_[k]} - high - low);
    return gm_[k] / std::sqrt(gm_[k] > 0 ? r2 : 1);
  };
  double sums[lanes]{};
  for (; first + lanes <= end; first += lanes) {
#pragma GCC unroll 1  // Unrolled, the loop would not be vectorised.
    for (std::size_t lane = 0; lane < lanes; ++lane) sums[lane] += depth(first + lane);
  }
  for (; first < end; ++first) sums[0] += depth(first);
  return -std::accumulate(sums, sums + lanes, 0.0);
}

}  // namespace kickdrift::ladder
