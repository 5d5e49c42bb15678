#pragma once

#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>

#include <algorithm>

#include "kernels/cuda/runtime.cuh"

namespace kickdrift::gpu {

/// The policy by which a vector's elements are made: they are left as they are. Thrust's own would
/// fill them on the default stream and wait, and hide from compute-sanitizer's initcheck a value
/// that is read before it is written.
struct Unwritten : thrust::device_execution_policy<Unwritten> {
  template <class Iterator, class Size, class Construct>
  friend KD_HOST_DEVICE Iterator for_each_n(Unwritten, Iterator first, Size count, Construct) {
    return first + count;
  }
  template <class Iterator, class Size, class T>
  friend KD_HOST_DEVICE Iterator uninitialized_fill_n(Unwritten, Iterator first, Size count,
                                                      const T&) {
    return first + count;
  }
};

/// Takes memory in the order of the stream that is current when it is made, which must outlive it.
template <class T>
class StreamAllocator {
 public:
  using value_type = T;
  using pointer = thrust::device_ptr<T>;
  using system_type = Unwritten;

  pointer allocate(std::size_t count) {
    return pointer(static_cast<T*>(stream_->allocate(count * sizeof(T))));
  }
  void deallocate(pointer memory, std::size_t /*count*/) noexcept { stream_->free(memory.get()); }

  KD_HOST_DEVICE Unwritten& system() { return system_; }
  KD_HOST_DEVICE bool operator==(const StreamAllocator& other) const {
    return stream_ == other.stream_;
  }

  using propagate_on_container_swap = std::true_type;

 private:
  const Stream* stream_ = Stream::selected();
  Unwritten system_;
};

template <class T>
using DeviceVector = thrust::device_vector<T, StreamAllocator<T>>;

/// The first `count` elements of a vector, which grows if need be and then loses what it held.
template <class T>
DeviceSpan<T> room_for(std::size_t count, DeviceVector<T>& vector) {
  if (count > vector.size()) {
    const std::size_t wanted = std::max(count, vector.size() * 3 / 2);
    DeviceVector<T>().swap(vector);
    DeviceVector<T>(wanted).swap(vector);
  }
  return {vector.data().get(), count};
}

/// The same in a vector that serves several types in turn.
template <class T>
DeviceSpan<T> scratch_for(std::size_t count, DeviceVector<char>& bytes) {
  return {reinterpret_cast<T*>(room_for(count * sizeof(T), bytes).data()), count};
}

template <class T>
DeviceSpan<T> cleared(DeviceSpan<T> values) {
  check(cudaMemsetAsync(values.data(), 0, values.size() * sizeof(T), Stream::current()),
        "clearing memory");
  return values;
}

template <class... Vectors>
std::size_t bytes_of(const Vectors&... vectors) {
  return (... + (vectors.size() * sizeof(typename Vectors::value_type)));
}

}  // namespace kickdrift::gpu
