#pragma once

#include <cstdint>

#include "kernels/cuda/device_array.cuh"

namespace kickdrift::gpu {

/// Values with their keys.
struct Keyed {
  DeviceSpan<std::uint32_t> keys;
  DeviceSpan<std::uint32_t> values;
};

/// Queues a stable sort. `scratch` is kept from call to call, since cudaMalloc takes longer than a
/// small sort. The tests' stand-in has its own definition.
void enqueue_sort(Keyed rows, DeviceArray<char>& scratch);

/// Puts rows in the order of keys that a kernel gives them.
class RowSorter {
 public:
  /// For the kernel to fill: a key, and the row's own number.
  Keyed unsorted(std::size_t rows) { return {keys_.resize(rows), order_.resize(rows)}; }

  void sort() { enqueue_sort({keys_.span(), order_.span()}, scratch_); }

  DeviceSpan<const std::uint32_t> order() { return order_.span(); }

  std::uint64_t memory_bytes() const { return 2 * order_.memory_bytes() + scratch_.memory_bytes(); }

 private:
  DeviceArray<std::uint32_t> keys_;
  DeviceArray<std::uint32_t> order_;
  DeviceArray<char> scratch_;
};

}  // namespace kickdrift::gpu
