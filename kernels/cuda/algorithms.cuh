#pragma once

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/sort.h>
#include <thrust/system_error.h>

#include "kernels/cuda/device_vector.cuh"

// Thrust's algorithms on the current stream. They neither wait nor, once their scratch has grown,
// allocate. clang-tidy cannot parse them, and reads a copy of this file that only declares them.
namespace kickdrift::gpu {

template <class Call>
void checking_thrust(const Call& call) {
  try {
    call();
  } catch (const thrust::system_error& error) {
    check(static_cast<cudaError_t>(error.code().value()), "starting a kernel");
  }
}

/// Calls `work` on the card with each index below `count`.
template <class Work>
void enqueue_for_each(std::size_t count, const Work& work) {
  checking_thrust([&] {
    thrust::for_each_n(thrust::cuda::par_nosync.on(Stream::current()),
                       thrust::counting_iterator<int>(0), static_cast<int>(count), work);
  });
}

/// An algorithm asks for one block of memory.
struct ScratchAllocator {
  using value_type = char;

  char* allocate(std::size_t bytes) const { return room_for(bytes, *scratch).data(); }
  void deallocate(char* /*memory*/, std::size_t /*bytes*/) const {}

  DeviceVector<char>* scratch;
};

/// Equal keys keep their order.
template <class Key, class Value>
void enqueue_sort(DeviceSpan<Key> keys, DeviceSpan<Value> values, DeviceVector<char>& scratch) {
  ScratchAllocator allocator{&scratch};
  checking_thrust([&] {
    thrust::stable_sort_by_key(thrust::cuda::par_nosync(allocator).on(Stream::current()),
                               keys.data(), keys.data() + keys.size(), values.data());
  });
}

}  // namespace kickdrift::gpu
