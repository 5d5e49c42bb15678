#pragma once

#include <cstdint>

#include "kernels/cuda/device_vector.cuh"

namespace kickdrift::gpu {

/// The rows along Hilbert's curve, so that a run of them lies close together in space.
class HilbertOrder {
 public:
  /// The curve's cells are finest within `length` of the `centre`.
  void enqueue(DeviceSpan<const Vec3> position, Vec3 centre, double length);

  DeviceSpan<const std::uint32_t> order() const { return order_; }

  std::uint64_t memory_bytes() const { return bytes_of(keys_, rows_, scratch_); }

 private:
  DeviceVector<std::uint32_t> keys_;
  DeviceVector<std::uint32_t> rows_;
  DeviceVector<char> scratch_;
  DeviceSpan<std::uint32_t> order_;
};

}  // namespace kickdrift::gpu
