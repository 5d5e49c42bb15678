#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/cuda/device_vector.cuh"
#include "kernels/cuda/pair_sum.cuh"

namespace kickdrift::gpu {

/// A shell that ends: the smooth force of its inner radius, which is the input's unit of
/// length, less that of its outer radius.
struct InnerShell {
  double outer_radius;  ///< In that unit.
  Precision precision;
  Share share;
  DeviceSpan<const std::uint32_t> order;  ///< Any order of the rows is right; one in space is fast.
};

/// A small cluster fills the card by giving each run of targets to several warps.
constexpr int inner_shell_slab_count(int n) {
  return std::clamp((1 << 19) / n, 1, std::min(ceil_div(n, 256), 16));
}

/// Queues two kernels. `storage` has room for that many slabs, and `scratch` is resized as needed.
Slabs enqueue_inner_shell(const SumInput& input, const InnerShell& shell,
                          DeviceSpan<double> storage, DeviceVector<char>& scratch);

}  // namespace kickdrift::gpu
