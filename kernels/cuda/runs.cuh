#pragma once

#include <cmath>

#include "kernels/cuda/device_vector.cuh"
#include "kernels/cuda/warp.cuh"

// Stars in an order in space are cut into runs of 32, one for each lane of a warp. The boxes round
// the runs tell which of them can hold a pair within some distance.
namespace kickdrift::gpu {

template <class Real>
struct Box {
  Real low[3];
  Real high[3];

  __device__ Real gap_squared(const Box& other) const {
    Real sum = 0;
#pragma unroll
    for (int c = 0; c < 3; ++c) {
      const Real gap =
          std::fmax(std::fmax(low[c] - other.high[c], other.low[c] - high[c]), Real{0});
      sum = std::fma(gap, gap, sum);
    }
    return sum;
  }
};

template <class Item, class Real>
struct Runs {
  DeviceSpan<Item> items;  ///< In order, and filled up to a whole run.
  DeviceSpan<Box<Real>> boxes;

  /// Room for `n` items in `memory`.
  static Runs within(DeviceVector<char>& memory, int n) {
    const std::size_t count = ceil_div(n, warp_size);
    const std::size_t padded = count * warp_size;
    auto* const first = reinterpret_cast<Item*>(
        room_for(padded * sizeof(Item) + count * sizeof(Box<Real>), memory).data());
    return {{first, padded}, {reinterpret_cast<Box<Real>*>(first + padded), count}};
  }

  /// Each lane of a warp gives its own item, and the box round that.
  __device__ void store(const Item& item, Box<Real> box) const {
    items[item_index()] = item;
#pragma unroll
    for (int step = 1; step < warp_size; step *= 2) {
      const int other = lane_index() + step;
#pragma unroll
      for (int c = 0; c < 3; ++c) {
        box.low[c] = std::fmin(box.low[c], __shfl_sync(all_lanes, box.low[c], other));
        box.high[c] = std::fmax(box.high[c], __shfl_sync(all_lanes, box.high[c], other));
      }
    }
    if (lane_index() == 0) boxes[item_index() / warp_size] = box;
  }

  /// Calls `visit` with the place of the first item of each run that comes within the root of
  /// `reach_squared` of any lane's `box`. The runs from `first_run` on are shared among the rows of
  /// the grid, in turn. All the lanes of the warp that holds a run must call this together.
  template <class Visit>
  __device__ __forceinline__ void for_each_near(const Box<Real>& box, Real reach_squared,
                                                int first_run, const Visit& visit) const {
    const int count = static_cast<int>(boxes.size());
    const int stride = static_cast<int>(gridDim.y);
    const Box<Real> whole = boxes[item_index() / warp_size];
    const auto lanes_near = [&](const Box<Real>& own, int run) {
      return __ballot_sync(all_lanes, run < count && own.gap_squared(boxes[run]) <= reach_squared);
    };
    for (int first = first_run + static_cast<int>(blockIdx.y); first < count;
         first += warp_size * stride) {
      for (unsigned near = lanes_near(whole, first + lane_index() * stride); near != 0;
           near &= near - 1) {
        const int run = first + (__ffs(static_cast<int>(near)) - 1) * stride;
        // A run in the halo has a large box, but its stars have few neighbours.
        if (lanes_near(box, run) != 0) visit(static_cast<std::size_t>(run) * warp_size);
      }
    }
  }
};

inline constexpr int run_threads = 64;

/// That must fit on a multiprocessor together. Left to itself, ptxas would spill to fit more.
inline constexpr int run_blocks = 10;

/// A warp for each run in each of `rows` rows. Those of a small cluster fill the card with more.
inline Grid grid_of_runs(int n, int rows) {
  return {dim3(ceil_div(n, run_threads), rows), run_threads};
}

}  // namespace kickdrift::gpu
