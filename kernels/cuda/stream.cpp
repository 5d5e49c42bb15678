#include "kernels/cuda/stream.hpp"

#include <fmt/core.h>

#include "kickdrift/error.hpp"

namespace kickdrift::gpu {

Stream::Stream(int device, bool is_shared) : device_(device) {
  check(cudaSetDevice(device), "being selected");
  int has_pools = 0;
  check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device),
        "describing itself");
  is_pooled_ = has_pools != 0 && !is_shared;  // Not every MPI can reach a pool.
  check(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking), "making a stream");
  selected_ = this;
}

Stream::~Stream() {
  if (selected_ == this) selected_ = nullptr;
  handled(cudaStreamDestroy(handle_));
}

void Stream::select() const {
  check(cudaSetDevice(device_), "being selected");
  selected_ = this;
}

void Stream::wait() const { check(cudaStreamSynchronize(handle_), "running its kernels"); }

void* Stream::allocate(std::size_t bytes) const {
  void* memory = nullptr;
  const cudaError_t status =
      is_pooled_ ? cudaMallocAsync(&memory, bytes, handle_) : cudaMalloc(&memory, bytes);
  if (handled(status) == cudaErrorMemoryAllocation) {
    throw MachineError(fmt::format(
        "the GPU has no room for {:.3g} MB more; is another program using it?", bytes / 1e6));
  }
  check(status, "reserving memory");
  return memory;
}

void Stream::free(void* memory) const noexcept {
  if (!is_pooled_) drain();
  handled(cudaSetDevice(device_));
  handled(is_pooled_ ? cudaFreeAsync(memory, handle_) : cudaFree(memory));
}

void Stream::drain() const noexcept { handled(cudaStreamSynchronize(handle_)); }

}  // namespace kickdrift::gpu
