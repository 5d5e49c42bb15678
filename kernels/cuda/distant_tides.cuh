#pragma once

#include "kernels/cuda/device_vector.cuh"
#include "kernels/distant_tide.hpp"

namespace kickdrift::gpu {

struct TideInput {
  DeviceSpan<const Vec3> position;
  DeviceSpan<const double> mass;
  DeviceSpan<const Vec3> places;
  TideUnits units;
};

/// Queues two kernels. `scratch` is resized as needed.
void enqueue_tides(const TideInput& input, DeviceSpan<DistantPull> tides,
                   DeviceVector<char>& scratch);

}  // namespace kickdrift::gpu
