#pragma once

#include <cstdint>

#include "kernels/cuda/device_vector.cuh"
#include "kernels/path_ball.hpp"

namespace kickdrift::gpu {

struct SearchInput {
  Paths<DeviceSpan> paths;
  DeviceSpan<const std::uint32_t> order;  ///< Any order of the rows is right; one in space is fast.
  double scale;                           ///< Takes lengths to where floats cannot overflow.
};

/// All the pairs that are found are counted, and those that fit are written. Threads take their
/// places from an integer counter, in any order.
struct Findings {
  DeviceSpan<unsigned long long> count;  ///< One number.
  DeviceSpan<RowPair> pairs;

  __device__ void add(RowPair pair) const {
    const std::size_t place = atomicAdd(&count[0], 1ULL);
    if (place < pairs.size()) pairs[place] = pair;
  }
};

/// Queues two kernels. `scratch` is resized as needed.
void enqueue_search(const SearchInput& input, const Findings& findings,
                    DeviceVector<char>& scratch);

}  // namespace kickdrift::gpu
