// The pair sum for small clusters, where filling the card matters more than saving arithmetic.
#include <algorithm>

#include "kernels/cuda/jobs.cuh"
#include "kernels/cuda/shared_tile.cuh"

namespace kickdrift::gpu {
namespace {

/// 32 sources act on one target. If `masked`, the one in slot `self` is the target itself.
template <class Pair, bool masked>
__device__ __forceinline__ void sweep(const SharedBodies<Pair>& sources,
                                      const typename Pair::Body& target, int self,
                                      typename Pair::Real softening_squared,
                                      typename Pair::Sum& sum) {
#pragma unroll(masked ? 8 : warp_size)
  for (int slot = 0; slot < warp_size; ++slot) {
    const auto source = sources.load(slot);
    auto link = Pair::link(target, source, softening_squared);
    if (masked && slot == self) link.weight = 0;
    Pair::act(sum, link, source.mass());
  }
}

/// The sources that one launch takes, counted from the start of each slice.
struct Stretch {
  int begin;
  int end;
};

/// Block (x, y) sums a stretch of slice y of the sources for block x of the targets, into slab y.
template <class Pair>
struct OneSided {
  static constexpr int most_threads = 256;
  static constexpr int least_blocks = 1;

  SumInput input;
  Slabs slabs;
  int slice_size;
  Stretch stretch;
  TaskRange share;

  __device__ void operator()() const {
    auto* const tile = static_cast<SharedBodies<Pair>*>(shared_memory());
    const int n = static_cast<int>(input.position.size());
    const int threads = static_cast<int>(blockDim.x);
    const int first_target = static_cast<int>(blockIdx.x) * threads;
    const int row = first_target + static_cast<int>(threadIdx.x);
    const auto softening_squared = static_cast<typename Pair::Real>(input.units.softening_squared);
    const Vec3 centre = Pair::is_double ? Vec3{} : warp_centre(input.position);
    const auto target = load_body<Pair>(input, centre, row);

    const int slice = static_cast<int>(blockIdx.y);
    const bool is_mine = share.contains(std::int64_t{slice} * ceil_div(n, threads) + blockIdx.x);
    const int start = slice * slice_size;
    const int end = is_mine ? min(start + stretch.end, ceil_div(n, warp_size) * warp_size) : 0;
    double total[Pair::components]{};
    if (stretch.begin > 0 && row < n) {
#pragma unroll
      for (int c = 0; c < Pair::components; ++c)
        total[c] = slabs.at<Pair::components>(slice, c, row);
    }
    for (int first = start + stretch.begin; first < end; first += threads) {
      const int count = min(threads, end - first);
      fill_tile(tile, input, centre, first, count);
      __syncthreads();  // The tile is full.
      typename Pair::Sum sum{};
      const int batches = count / warp_size;
      if (first < first_target + threads && first_target < first + count) {
#pragma unroll 1
        for (int k = 0; k < batches; ++k) {
          sweep<Pair, true>(tile[k], target, row - first - k * warp_size, softening_squared, sum);
        }
      } else {
#pragma unroll 1
        for (int k = 0; k < batches; ++k) {
          sweep<Pair, false>(tile[k], target, 0, softening_squared, sum);
        }
      }
#pragma unroll
      for (int c = 0; c < Pair::components; ++c) total[c] += sum.component[c];
      __syncthreads();  // The tile is spent.
    }
    if (row >= n) return;
#pragma unroll
    for (int c = 0; c < Pair::components; ++c) slabs.at<Pair::components>(slice, c, row) = total[c];
  }
};

template <class Pair>
class OneSidedSum final : public PairSum {
 public:
  OneSidedSum(const SumTask& task, OneSidedShape shape)
      : threads_(shape.threads),
        blocks_(ceil_div(task.n, threads_)),
        slice_size_(ceil_div(ceil_div(task.n, shape.slices), warp_size) * warp_size),
        slices_(ceil_div(task.n, slice_size_)),
        stretch_size_(threads_ * static_cast<int>(std::clamp<std::int64_t>(
                                     shape.pairs_per_launch / task.n / slices_ / threads_, 1,
                                     ceil_div(slice_size_, threads_)))),
        share_(share_of(std::int64_t{blocks_} * slices_, task.share)) {}

  int slab_count() const override { return slices_; }

  Slabs enqueue(const SumInput& input, DeviceSpan<double> storage) const override {
    const Slabs slabs{storage, input.position.size(), slices_, Pair::scale * input.units.result};
    const Grid grid{dim3(blocks_, slices_), threads_, threads_ * sizeof(typename Pair::Body)};
    for (int begin = 0; begin < slice_size_; begin += stretch_size_) {
      const Stretch stretch{begin, std::min(begin + stretch_size_, slice_size_)};
      const OneSided<Pair> work{input, slabs, slice_size_, stretch, share_};
      if constexpr (Pair::is_smooth) {
        add_job(grid, work);
      } else {
        launch(alone<OneSided<Pair>>, grid, work);
      }
    }
    return slabs;
  }

 private:
  int threads_;
  int blocks_;
  int slice_size_;
  int slices_;
  int stretch_size_;  ///< Of whole tiles, so that the bits do not depend on it.
  TaskRange share_;
};

}  // namespace

std::unique_ptr<PairSum> make_pair_sum(const SumTask& task, OneSidedShape shape) {
  return with_pair_law(task.law, task.precision, [&](auto pair) -> std::unique_ptr<PairSum> {
    return std::make_unique<OneSidedSum<decltype(pair)>>(task, shape);
  });
}

}  // namespace kickdrift::gpu
