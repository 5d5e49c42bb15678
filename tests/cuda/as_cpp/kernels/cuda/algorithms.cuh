#pragma once

#include "kernels/cuda/device_vector.cuh"

// Hides the real file of this name from clang-tidy.
namespace kickdrift::gpu {

template <class Work>
void enqueue_for_each(std::size_t count, const Work& work) {
  work(count);
}

template <class Key, class Value>
void enqueue_sort(DeviceSpan<Key> keys, DeviceSpan<Value> values, DeviceVector<char>& scratch);

}  // namespace kickdrift::gpu
