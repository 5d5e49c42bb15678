#pragma once

#include <cstdint>
#include <span>

#include "kernels/cuda/device_vector.cuh"

namespace kickdrift::gpu {

/// The rows along Hilbert's curve, so that a run of them lies close together in space.
class HilbertOrder {
 public:
  /// Makes the curve's cells finest where most of these points are.
  void fit_to(std::span<const Vec3> position);

  void enqueue(DeviceSpan<const Vec3> position);

  DeviceSpan<const std::uint32_t> order() const { return order_; }

  std::uint64_t memory_bytes() const { return bytes_of(keys_, rows_, scratch_); }

 private:
  Vec3 centre_;
  double length_ = 1;
  DeviceVector<std::uint32_t> keys_;
  DeviceVector<std::uint32_t> rows_;
  DeviceVector<char> scratch_;
  DeviceSpan<std::uint32_t> order_;
};

}  // namespace kickdrift::gpu
