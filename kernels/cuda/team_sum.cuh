#pragma once

#include <memory>

#include "core/team.hpp"
#include "kernels/cuda/device_array.cuh"
#include "kernels/cuda/star_kernels.cuh"

namespace kickdrift::gpu {

/// Adds up an array of vectors over a team: from card to card if the team can reach their memory,
/// and otherwise through pinned host memory. Both give the same bits.
class TeamSum {
 public:
  TeamSum(Team& team, std::size_t vectors) : team_(team), size_(3 * vectors) {
    if (team.reaches_gpu_memory()) {
      const Share share = team.share();
      parts_.resize(share.count * slice_size(size_, share));
      return;
    }
    void* memory = nullptr;
    check(cudaMallocHost(&memory, vectors * sizeof(Vec3)), "pinning host memory");
    staging_.reset(static_cast<Vec3*>(memory));
  }

  void operator()(DeviceArray<Vec3>& vectors) {
    if (staging_) {
      const std::span staged(staging_.get(), vectors.size());
      vectors.download_to(staged);
      team_.sum({reinterpret_cast<double*>(staged.data()), size_});
      vectors.upload(staged);
      return;
    }
    const Share share = team_.share();
    const Slabs parts{parts_.span(), slice_size(size_, share), share.count};
    wait();
    team_.sum_in_slices({reinterpret_cast<double*>(vectors.span().data()), size_},
                        {parts.values.data(), parts.values.size()}, [&](std::span<double> mine) {
                          enqueue_totals(parts, {mine.data(), mine.size()});
                          wait();
                        });
  }

  std::size_t memory_bytes() const { return parts_.memory_bytes(); }

 private:
  struct FreePinned {
    void operator()(void* memory) const { static_cast<void>(cudaFreeHost(memory)); }
  };

  /// The team's transfers know nothing of the stream's order.
  static void wait() { check(cudaDeviceSynchronize(), "running its kernels"); }

  Team& team_;
  std::size_t size_;
  DeviceArray<double> parts_;
  std::unique_ptr<Vec3, FreePinned> staging_;
};

}  // namespace kickdrift::gpu
