#pragma once

#include "core/team.hpp"
#include "kernels/cuda/courier.cuh"
#include "kernels/cuda/star_kernels.cuh"

namespace kickdrift::gpu {

/// Adds up an array of vectors over a team: from card to card if the team can reach their memory,
/// and otherwise through pinned host memory. Both give the same bits.
class TeamSum {
 public:
  TeamSum(Team& team, Courier& courier) : team_(team), courier_(courier) {}

  void operator()(DeviceSpan<Vec3> vectors) {
    const std::size_t size = 3 * vectors.size();
    if (!team_.reaches_gpu_memory()) {
      courier_.fetch(vectors, staged_);
      courier_.wait();
      team_.sum({&staged_.front().x, size});
      courier_.send<Vec3>(staged_, vectors);
      return;
    }
    const Share share = team_.share();
    const std::size_t slice = slice_size(size, share);
    const Slabs parts{room_for(share.count * slice, parts_), slice, share.count};
    courier_.wait();  // The team's transfers know nothing of the stream's order.
    team_.sum_in_slices({reinterpret_cast<double*>(vectors.data()), size},
                        {parts.values.data(), parts.values.size()}, [&](std::span<double> mine) {
                          enqueue_totals(parts, {mine.data(), mine.size()});
                          courier_.wait();
                        });
  }

  std::size_t memory_bytes() const { return bytes_of(parts_); }

 private:
  Team& team_;
  Courier& courier_;
  DeviceVector<double> parts_;
  std::vector<Vec3> staged_;
};

}  // namespace kickdrift::gpu
