#include "kernels/cpu/distant_tides.hpp"

#include "core/parallel.hpp"

namespace kickdrift::cpu {

void DistantTides::load(const TideUnits& units, std::span<const double> mass,
                        std::span<const Vec3> position) {
  units_ = units;
  batches_.resize((mass.size() + lanes - 1) / lanes);
  for_each_index(batches_.size(), 128, [&](std::size_t k) {
    Batch& batch = batches_[k];
    for (std::size_t lane = 0, row = k * lanes; lane < lanes; ++lane, ++row) {
      const PointMass point =
          row < mass.size() ? units.point(position[row], mass[row]) : PointMass{};
      batch.x[lane] = point.x;
      batch.y[lane] = point.y;
      batch.z[lane] = point.z;
      batch.mass[lane] = point.mass;
    }
  });
}

[[gnu::target_clones("avx2", "default")]] DistantPull DistantTides::at(Vec3 place) const {
  const PointMass target = units_.point(place, 0);
  float sums[tide_components * lanes]{};
  for (const Batch& batch : batches_) {
#pragma GCC unroll 1  // Unrolled, the loop would not be vectorised.
    for (int lane = 0; lane < lanes; ++lane) {
      add_tide<lanes>(target, {batch.x[lane], batch.y[lane], batch.z[lane], batch.mass[lane]},
                      sums + lane);
    }
  }
  double total[tide_components]{};
  for (int k = 0; k < tide_components * lanes; ++k) total[k / lanes] += sums[k];
  return units_.result(total);
}

}  // namespace kickdrift::cpu
