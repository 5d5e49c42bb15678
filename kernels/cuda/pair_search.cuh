#pragma once

#include <cstdint>

#include "kernels/cuda/device_vector.cuh"
#include "kernels/held_passes.hpp"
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
  DeviceSpan<unsigned long long> links;  ///< If it is not empty, as in kernels/held_passes.hpp.

  __device__ void add(RowPair pair) const {
    const std::size_t place = atomicAdd(&count[0], 1ULL);
    if (place < pairs.size()) pairs[place] = pair;
    if (links.size() == 0) return;
    atomicAdd(&links[pair.first], held::one_link + pair.second);
    atomicAdd(&links[pair.second], held::one_link + pair.first);
  }
};

/// A list is copied back before its length is known, and is made again if it had too little `room`.
/// This is the room for the next one.
inline std::size_t room_after(std::size_t length, std::size_t room) {
  constexpr std::size_t spare = 64;
  return std::max(length + length / 4 + spare, room - room / 8);
}

/// Queues two kernels. `scratch` is resized as needed.
void enqueue_search(const SearchInput& input, const Findings& findings,
                    DeviceVector<char>& scratch);

}  // namespace kickdrift::gpu
