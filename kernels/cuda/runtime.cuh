#pragma once

#include <array>
#include <cassert>
#include <cstddef>

#include "kernels/cuda/stream.hpp"
#include "kernels/round_robin.hpp"

// All work goes to the current stream, so it runs in the order in which it was queued.
namespace kickdrift::gpu {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffffU;

/// Device memory. Kernels take nothing else, and the host cannot index it.
template <class T>
class DeviceSpan {
 public:
  DeviceSpan() = default;
  DeviceSpan(T* device_pointer, std::size_t size) : data_(device_pointer), size_(size) {}
  template <class Mutable>
  KD_HOST_DEVICE DeviceSpan(DeviceSpan<Mutable> other) : data_(other.data()), size_(other.size()) {}

  __device__ T& operator[](std::size_t index) const {
    assert(index < size_);
    __builtin_assume(__isGlobal(data_) != 0);  // nvcc cannot tell that of a job's.
    return data_[index];
  }
  KD_HOST_DEVICE T* data() const { return data_; }
  KD_HOST_DEVICE std::size_t size() const { return size_; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// Cards give a block this much without being asked.
inline constexpr std::size_t most_shared_bytes = std::size_t{48} * 1024;

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const Grid& grid, const Arguments&... arguments) {
  [&](Parameters... converted) {
    std::array<void*, sizeof...(Parameters)> addresses{&converted...};
    start_kernel(reinterpret_cast<const void*>(kernel), grid, addresses.data(), Stream::current());
  }(arguments...);
}

inline constexpr int threads_for_each = 64;  ///< Few, to spread a small cluster over the card.

/// At least `count` threads, each of which finds its item with `item_index`.
inline Grid grid_for_each(std::size_t count) {
  return {dim3(ceil_div(static_cast<int>(count), threads_for_each)), threads_for_each};
}

template <class... Parameters, class... Arguments>
void launch_for_each(void (*kernel)(Parameters...), std::size_t count,
                     const Arguments&... arguments) {
  if (count > 0) launch(kernel, grid_for_each(count), arguments...);
}

__device__ __forceinline__ std::size_t item_index() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

}  // namespace kickdrift::gpu
