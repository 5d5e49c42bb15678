#pragma once

#include "kernels/cuda/runtime.cuh"
#include "kernels/working_frame.hpp"

// All 32 lanes of a warp must call these together.
namespace kickdrift::gpu {

__device__ __forceinline__ int lane_index() { return static_cast<int>(threadIdx.x % warp_size); }

/// `lane` is taken modulo 32.
__device__ __forceinline__ Vec3 from_lane(Vec3 value, int lane) {
  const double x = __shfl_sync(all_lanes, value.x, lane);
  const double y = __shfl_sync(all_lanes, value.y, lane);
  const double z = __shfl_sync(all_lanes, value.z, lane);
  return {x, y, z};
}

/// Over the lanes, in a fixed order. Lane 0 gets it.
template <class Real>
__device__ __forceinline__ Real warp_sum(Real value) {
#pragma unroll
  for (int step = warp_size / 2; step > 0; step /= 2) {
    value += __shfl_sync(all_lanes, value, lane_index() + step);
  }
  return value;
}

__device__ __forceinline__ Vec3 warp_sum(Vec3 value) {
  return {warp_sum(value.x), warp_sum(value.y), warp_sum(value.z)};
}

/// The host's `working_centre`. Every warp finds it for itself, which saves a launch.
template <class Points>
__device__ __forceinline__ Vec3 warp_centre(const Points& points) {
  const int lane = lane_index();
  Vec3 sample =
      points[centre_sample_row(lane % centre_sample_size, static_cast<int>(points.size()))];
#pragma unroll
  for (int count = centre_sample_size / 3; count > 0; count /= 3) {
    const Vec3 second = from_lane(sample, lane + count);
    const Vec3 third = from_lane(sample, lane + 2 * count);
    sample = median(sample, second, third);
  }
  return from_lane(sample, 0);
}

}  // namespace kickdrift::gpu
