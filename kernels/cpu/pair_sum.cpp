#include "kernels/cpu/pair_sum.hpp"

#include <tbb/cache_aligned_allocator.h>

#include <algorithm>
#include <boost/core/noinit_adaptor.hpp>
#include <vector>

#include "core/parallel.hpp"
#include "kernels/cpu/tile_kernel.hpp"
#include "kernels/round_robin.hpp"

namespace kickdrift::cpu {
namespace {

/// A tile of doubles and its sums stay within a 32 KiB cache.
constexpr int largest_tile = 384;

/// Below this many stars a sum is over before another thread would wake.
constexpr int fewest_for_threads = 400;

/// Tile pairs between two reductions: enough for many cores, in about 20 MB of slabs.
constexpr int pairs_per_round = 1024;

/// Chosen from N alone, so that the bits do not depend on the machine's cores. With an odd count
/// every row of the round robin is full, and row 0 is the only one with half the work.
template <class Real>
int tile_count(int n) {
  if (n < fewest_for_threads) return 1;
  // More tiles keep more cores busy, but under about 20 vectors a tile's overheads show.
  const bool wants_five = std::is_same_v<Real, double> && n >= 2 * fewest_for_threads;
  return std::max(ceil_div(n, largest_tile), wants_five ? 5 : 3) | 1;
}

/// An even share of the work, in which a pair of row 0 counts half.
TaskRange share_of_pairs(std::int64_t tiles, Share share) {
  const TaskRange halves = share_of(tiles * tiles, share);
  const auto pair_at = [&](std::int64_t half) { return std::min(half, (half + tiles + 1) / 2); };
  return {pair_at(halves.first), pair_at(halves.end)};
}

template <class Real>
class TiledPairSum final : public PairSum {
 public:
  TiledPairSum(const Particles& stars, const Gravity& gravity, Law law, Precision precision,
               Share share)
      : n_(static_cast<int>(stars.size())),
        granules_(ceil_div(n_, tile_granule)),
        tiles_(tile_count<Real>(n_)),
        fields_(fields_of(precision)),
        components_(components_of(law)),
        kernel_(tile_kernel(law, precision)),
        units_(working_units(stars, gravity, law)),
        pairs_(share_of_pairs(tiles_, share)),
        rounds_(plan_rounds(tiles_, pairs_, pairs_per_round)),
        bodies_(std::size_t{1} * tile_start(tiles_) * fields_),
        totals_(std::size_t{1} * tile_start(tiles_) * components_),
        slabs_(2 * totals_.size() * rounds_.front().rows) {
    for (int i = 0; i < n_; ++i) bodies_[index(i, 3, fields_)] = stars.mass[i] * units_.mass;
    for (int i = n_; i < tile_start(tiles_); ++i) {
      store_position(&bodies_[index(i, 0, fields_)], padding_position(i - n_), kernel_.lanes,
                     fields_);
    }
  }

  void evaluate(std::span<const Vec3> position, std::span<double> result) override {
    pack(position);
    for (const Round& round : rounds_) {
      // The half-sized tasks of row 0 come last, where they even out the threads' shares.
      for_each_in_turn(round.rows * tiles_, [&](int task) {
        run_pair(round, round.rows - 1 - task / tiles_, task % tiles_);
      });
      if (round.rows * n_ < fewest_for_threaded_reduction) {
        for (int tile = 0; tile < tiles_; ++tile) collect(round, tile, result);
      } else {
        for_each_index(tiles_, 1, [&](int tile) { collect(round, tile, result); });
      }
    }
  }

  std::uint64_t memory_bytes() const override {
    return (bodies_.size() + slabs_.size()) * sizeof(Real) + totals_.size() * sizeof(double);
  }

 private:
  template <class T>
  using Aligned = std::vector<T, tbb::cache_aligned_allocator<T>>;

  static constexpr int fewest_for_threaded_reduction = 16384;

  int index(int star, int field, int fields) const {
    return packed_index(star, field, fields, kernel_.lanes);
  }

  int tile_start(int tile) const {
    return static_cast<int>(std::int64_t{granules_} * tile / tiles_) * tile_granule;
  }

  Real* slab(int k, int side, int tile) {
    return &slabs_[(2 * k + side) * totals_.size() +
                   std::size_t{1} * tile_start(tile) * components_];
  }

  /// Calls `visit(star, index of its first field)` for the real stars in a range of tiles.
  template <class Visit>
  void for_stars(int first_tile, int end_tile, int fields, const Visit& visit) const {
    const int end = std::min(tile_start(end_tile), n_);
    for (int group = tile_start(first_tile); group < end; group += kernel_.lanes) {
      const int count = std::min(kernel_.lanes, end - group);
      for (int lane = 0; lane < count; ++lane) visit(group + lane, group * fields + lane);
    }
  }

  void pack(std::span<const Vec3> position) {
    const Vec3 centre = std::is_same_v<Real, float> ? working_centre(position) : Vec3{};
    for_stars(0, tiles_, fields_, [&](int star, int at) {
      store_position(&bodies_[at], units_.length * (position[star] - centre), kernel_.lanes,
                     fields_);
    });
  }

  /// Where a row is shared with a team mate, the slabs of the other's pairs hold zeros.
  void run_pair(const Round& round, int k, int target) {
    const int row = round.first_row + k;
    const int source = (target + row) % tiles_;
    const auto size = [&](int tile) { return tile_start(tile + 1) - tile_start(tile); };
    const auto bodies = [&](int tile) { return &bodies_[index(tile_start(tile), 0, fields_)]; };
    if (!pairs_.contains(std::int64_t{row} * tiles_ + target)) {
      std::fill_n(slab(k, 0, target), size(target) * components_, Real{0});
      std::fill_n(slab(k, 1, source), size(source) * components_, Real{0});
      return;
    }
    kernel_.run({bodies(target), bodies(source), slab(k, 0, target), slab(k, 1, source),
                 std::min(size(target), n_ - tile_start(target)), size(source),
                 units_.softening_squared});
  }

  /// Adds a round's slabs to one tile's totals and, after the last round, unpacks them.
  void collect(const Round& round, int tile, std::span<double> result) {
    double* total = &totals_[std::size_t{1} * tile_start(tile) * components_];
    const int count = (tile_start(tile + 1) - tile_start(tile)) * components_;
    if (&round == &rounds_.front()) std::fill_n(total, count, 0.0);
    for (int k = 0; k < round.rows; ++k) {
      const Real* as_target = slab(k, 0, tile);
      const Real* as_source = slab(k, 1, tile);
      for (int i = 0; i < count; ++i) total[i] += double{as_target[i]} + double{as_source[i]};
    }
    if (&round != &rounds_.back()) return;
    const double scale = kernel_.scale * units_.result;
    for_stars(tile, tile + 1, components_, [&](int star, int at) {
      for (int c = 0; c < components_; ++c) {
        result[star * components_ + c] = scale * totals_[at + c * kernel_.lanes];
      }
    });
  }

  int n_;
  int granules_;
  int tiles_;
  int fields_;
  int components_;
  TileKernel kernel_;
  WorkingUnits units_;
  TaskRange pairs_;
  std::vector<Round> rounds_;
  Aligned<Real> bodies_;
  Aligned<double> totals_;
  /// Each task clears its own, so the pages are first touched on many threads.
  std::vector<Real, boost::noinit_adaptor<tbb::cache_aligned_allocator<Real>>> slabs_;
};

}  // namespace

std::unique_ptr<PairSum> make_pair_sum(const Particles& stars, const Gravity& gravity, Law law,
                                       Precision precision, Share share) {
  if (precision == Precision::fp64) {
    return std::make_unique<TiledPairSum<double>>(stars, gravity, law, Precision::fp64, share);
  }
  return std::make_unique<TiledPairSum<float>>(stars, gravity, law, precision, share);
}

}  // namespace kickdrift::cpu
