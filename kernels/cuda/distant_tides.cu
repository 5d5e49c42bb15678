#include "kernels/cuda/distant_tides.cuh"

#include "kernels/cuda/intrinsics.cuh"
#include "kernels/cuda/warp.cuh"

namespace kickdrift::gpu {
namespace {

__global__ void round_points(TideInput input, DeviceSpan<PointMass> points) {
  const std::size_t k = item_index();
  if (k < points.size()) points[k] = input.units.point(input.position[k], input.mass[k]);
}

/// A warp holds one place, and its lanes take turns at the points.
__global__ void sum_tides(TideInput input, DeviceSpan<const PointMass> points,
                          DeviceSpan<DistantPull> tides) {
  const std::size_t place = item_index() / warp_size;
  if (place >= tides.size()) return;  // Whole warps leave.
  const PointMass target = input.units.point(input.places[place], 0);
  float sums[tide_components]{};
#pragma unroll 4
  for (std::size_t k = lane_index(); k < points.size(); k += warp_size) {
    note_instructions(50);
    add_tide<1>(target, points[k], sums);
  }
  double total[tide_components];
#pragma unroll
  for (int c = 0; c < tide_components; ++c) total[c] = warp_sum(sums[c]);
  if (lane_index() == 0) tides[place] = input.units.result(total);
}

}  // namespace

void enqueue_tides(const TideInput& input, DeviceSpan<DistantPull> tides,
                   DeviceArray<char>& scratch) {
  const std::size_t n = input.position.size();
  const DeviceSpan<PointMass> points(
      reinterpret_cast<PointMass*>(scratch.resize(n * sizeof(PointMass)).data()), n);
  launch_for_each(round_points, n, input, points);
  launch_for_each(sum_tides, tides.size() * warp_size, input, points, tides);
}

}  // namespace kickdrift::gpu
