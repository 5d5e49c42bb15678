// The pair sum by Newton's third law. kernels/round_robin.hpp explains how it needs no atomics.
//
// A block takes one pair of tiles. Each thread keeps several targets in registers, the sources lie
// in shared memory, and the sums of the sources travel round a warp by shuffle.
#include <vector>

#include "kernels/cuda/shared_tile.cuh"

namespace kickdrift::gpu {
namespace {

constexpr int warps = SymmetricShape::warps;
constexpr int threads = warps * warp_size;

/// What one thread holds. Its target r is number `first` + 32 r of the tile.
template <class Pair>
struct Targets {
  using Real = typename Pair::Real;
  using Sum = typename Pair::Sum;

  static constexpr int count = targets_per_thread(Pair::precision);
  static constexpr int per_warp = count * warp_size;

  /// Batches of 32 sources that are in flight together: a warp's part of the smallest tile.
  static constexpr int batches = count / warps;

  typename Pair::Body body[count];
  Sum sum[count];
  int first;
  Real softening_squared;

  /// These and some batches of sources act on each other. At each step a lane meets the next
  /// source and takes over its sum from the next lane, so after 32 steps the sums are home.
  __device__ __forceinline__ void exchange(const SharedBodies<Pair>* sources, Sum* source_sums) {
    const int lane = lane_index();
    Sum passing[batches]{};
#pragma unroll(4 / batches)
    for (int step = 0; step < warp_size; ++step) {
#pragma unroll
      for (int b = 0; b < batches; ++b) {
        const auto source = sources[b].load((lane + step) & (warp_size - 1));
#pragma unroll
        for (int r = 0; r < count; ++r) {
          const auto link = Pair::link(body[r], source, softening_squared);
          Pair::act(sum[r], link, source.mass());
          Pair::react(passing[b], link, body[r].mass());
        }
        for (Real& value : passing[b].component) value = __shfl_sync(all_lanes, value, lane + 1);
      }
    }
#pragma unroll
    for (int b = 0; b < batches; ++b) {
#pragma unroll
      for (int c = 0; c < Pair::components; ++c) {
        source_sums[b * warp_size + lane].component[c] += passing[b].component[c];
      }
    }
  }

  /// Sources of the targets' own tile act on them, and get nothing back.
  __device__ __forceinline__ void sweep(const SharedBodies<Pair>* tile, int begin, int end) {
#pragma unroll 1
    for (int k = begin; k < end; ++k) {
      const auto source = tile[k / warp_size].load(k % warp_size);
#pragma unroll
      for (int r = 0; r < count; ++r) {
        auto link = Pair::link(body[r], source, softening_squared);
        if (k == first + r * warp_size) link.weight = 0;
        Pair::act(sum[r], link, source.mass());
      }
    }
  }
};

struct Pass {
  int groups;
  int first_row;
  TaskRange share;
  bool is_first;  ///< It overwrites the slabs; later ones add to them.
};

/// Gives a slab the totals of `parts` arrays of `tile` sums each, for the stars from `first_star`.
template <class Pair>
__device__ __forceinline__ void deposit(const Slabs& slabs, int slab, int first_star, int tile,
                                        const typename Pair::Sum* sums, int parts, bool overwrite) {
  constexpr int components = Pair::components;
  const int count = min(tile, static_cast<int>(slabs.stars) - first_star);
#pragma unroll 1
  for (int k = static_cast<int>(threadIdx.x); k < count; k += threads) {
    double total[components];
#pragma unroll
    for (int c = 0; c < components; ++c) {
      total[c] = overwrite ? 0 : slabs.at<components>(slab, c, first_star + k);
    }
#pragma unroll 1
    for (int part = 0; part < parts; ++part) {
#pragma unroll
      for (int c = 0; c < components; ++c) total[c] += sums[part * tile + k].component[c];
    }
#pragma unroll
    for (int c = 0; c < components; ++c) slabs.at<components>(slab, c, first_star + k) = total[c];
  }
}

/// Block (x, y) has target tile x in row `first_row` + y, and writes to slabs 2 y and 2 y + 1.
/// Every branch round a barrier or a shuffle is the same for the whole block.
template <class Pair>
__global__ void __launch_bounds__(threads, 3) symmetric(SumInput input, Slabs slabs, Pass pass) {
  using Mine = Targets<Pair>;
  auto* const sums = static_cast<typename Pair::Sum*>(shared_memory());
  auto* const bodies = reinterpret_cast<SharedBodies<Pair>*>(sums + threads * Mine::count);

  const int tile = pass.groups * Mine::per_warp;
  const int row = pass.first_row + static_cast<int>(blockIdx.y);
  const int first_target = static_cast<int>(blockIdx.x) * tile;
  const int first_source = static_cast<int>((blockIdx.x + row) % gridDim.x) * tile;
  const int slab = 2 * static_cast<int>(blockIdx.y);
  if (!pass.share.contains(std::int64_t{row} * gridDim.x + blockIdx.x)) {
    deposit<Pair>(slabs, slab, first_target, tile, sums, 0, pass.is_first);
    deposit<Pair>(slabs, slab + 1, first_source, tile, sums, 0, pass.is_first);
    return;
  }

  // Warps of one group hold the same targets, and each takes its own part of the sources.
  const int parts = warps / pass.groups;
  const int group = static_cast<int>(threadIdx.x) / warp_size / parts;
  const int part = static_cast<int>(threadIdx.x) / warp_size % parts;

  const Vec3 centre = Pair::is_double ? Vec3{} : warp_centre(input.position);
  fill_tile(bodies, input, centre, first_target, tile);
  for (int k = static_cast<int>(threadIdx.x); k < tile; k += threads) sums[k] = {};
  __syncthreads();  // The targets are in.
  Mine mine{};
  mine.first = group * Mine::per_warp + lane_index();
  mine.softening_squared = static_cast<typename Pair::Real>(input.units.softening_squared);
#pragma unroll
  for (int r = 0; r < Mine::count; ++r) {
    mine.body[r] = bodies[group * Mine::count + r].load(lane_index());
  }

  if (row == 0) {
    mine.sweep(bodies, part * tile / parts, (part + 1) * tile / parts);
  } else {
    __syncthreads();  // The targets are out.
    fill_tile(bodies, input, centre, first_source, tile);
    const int span = Mine::count / parts;  // The batches that a warp has to itself in one turn.
#pragma unroll 1
    for (int turn = 0; turn < pass.groups; ++turn) {
      __syncthreads();  // The sources are in, or handed on.
      const int first = ((group + turn) % pass.groups * parts + part) * span;
#pragma unroll 1
      for (int k = 0; k < span; k += Mine::batches) {
        mine.exchange(bodies + first + k, sums + (first + k) * warp_size);
      }
    }
  }
  __syncthreads();  // The sources' sums are whole.
  deposit<Pair>(slabs, slab + 1, first_source, tile, sums, 1, pass.is_first);
  __syncthreads();  // Their room is free.
#pragma unroll
  for (int r = 0; r < Mine::count; ++r) {
    sums[part * tile + mine.first + r * warp_size] = mine.sum[r];
  }
  __syncthreads();  // The targets' sums are in.
  deposit<Pair>(slabs, slab, first_target, tile, sums, parts, pass.is_first);
}

template <class Pair>
class SymmetricSum final : public PairSum {
 public:
  SymmetricSum(const SumTask& task, SymmetricShape shape)
      : shape_(shape),
        tiles_(ceil_div(task.n, tile_size(shape, Pair::precision))),
        share_(share_of(tile_pair_count(tiles_), task.share)),
        rounds_(plan_rounds(tiles_, share_, shape.blocks_per_launch)) {}

  int slab_count() const override { return 2 * rounds_.front().rows; }

  Slabs enqueue(const SumInput& input, DeviceSpan<double> storage) const override {
    static_assert(shared_bytes({.groups = warps}) <= most_shared_bytes);
    const Slabs slabs{storage, input.position.size(), slab_count(),
                      Pair::scale * input.units.result};
    for (const Round& round : rounds_) {
      const Pass pass{shape_.groups, round.first_row, share_, &round == &rounds_.front()};
      launch(symmetric<Pair>, {dim3(tiles_, round.rows), threads, shared_bytes(shape_)}, input,
             slabs, pass);
    }
    return slabs;
  }

 private:
  static constexpr std::size_t shared_bytes(SymmetricShape shape) {
    return sizeof(typename Pair::Sum) * threads * Targets<Pair>::count +
           sizeof(typename Pair::Body) * tile_size(shape, Pair::precision);
  }

  SymmetricShape shape_;
  int tiles_;
  TaskRange share_;
  std::vector<Round> rounds_;
};

}  // namespace

std::unique_ptr<PairSum> make_pair_sum(const SumTask& task, SymmetricShape shape) {
  return with_pair_law(task.law, task.precision, [&](auto pair) -> std::unique_ptr<PairSum> {
    return std::make_unique<SymmetricSum<decltype(pair)>>(task, shape);
  });
}

}  // namespace kickdrift::gpu
