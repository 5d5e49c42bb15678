#include "kernels/cuda/distant_tides.cuh"

#include "kernels/cuda/algorithms.cuh"
#include "kernels/cuda/warp.cuh"

namespace kickdrift::gpu {
namespace {

struct RoundPoints {
  TideInput input;
  DeviceSpan<PointMass> points;

  __device__ void operator()(std::size_t k) const {
    points[k] = input.units.point(input.position[k], input.mass[k]);
  }
};

/// A warp holds one place, and its lanes take turns at the points.
__global__ void sum_tides(TideInput input, DeviceSpan<const PointMass> points,
                          DeviceSpan<DistantPull> tides) {
  const std::size_t place = item_index() / warp_size;
  if (place >= tides.size()) return;  // Whole warps leave.
  const PointMass target = input.units.point(input.places[place], 0);
  float sums[tide_components]{};
#pragma unroll 4
  for (std::size_t k = lane_index(); k < points.size(); k += warp_size) {
    add_tide<1>(target, points[k], sums);
  }
  double total[tide_components];
#pragma unroll
  for (int c = 0; c < tide_components; ++c) total[c] = warp_sum(sums[c]);
  if (lane_index() == 0) tides[place] = input.units.result(total);
}

}  // namespace

void enqueue_tides(const TideInput& input, DeviceSpan<DistantPull> tides,
                   DeviceVector<char>& scratch) {
  const std::size_t n = input.position.size();
  const DeviceSpan<PointMass> points = scratch_for<PointMass>(n, scratch);
  enqueue_for_each(n, RoundPoints{input, points});
  launch_for_each(sum_tides, tides.size() * warp_size, input, points, tides);
}

}  // namespace kickdrift::gpu
