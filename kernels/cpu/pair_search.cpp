#include "kernels/cpu/pair_search.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "kernels/round_robin.hpp"
#include "kernels/working_frame.hpp"

namespace kickdrift::cpu {
namespace {

constexpr std::size_t granules_per_tile = TileBoxes::most;
constexpr std::size_t granules_per_task = 2;
constexpr auto lane_bits = [] {
  std::array<unsigned, granules_per_tile> bits{};
  for (std::size_t lane = 0; lane < bits.size(); ++lane) bits[lane] = 1U << lane;
  return bits;
}();
constexpr float nowhere = std::numeric_limits<float>::quiet_NaN();

/// A bit for each lane under `count` that passes the test, which is done by vectors.
template <std::size_t count, class Test>
[[gnu::always_inline]] inline unsigned lanes_where(const Test& test) {
  unsigned passed = 0;
#pragma GCC unroll 1  // Unrolled, the loop would not be vectorised.
  for (std::size_t lane = 0; lane < count; ++lane) passed |= test(lane) ? lane_bits[lane] : 0;
  return passed;
}

bool reaches_into(const PathBall& ball, const Box& box) {
  const Box::Point centre{ball.x, ball.y, ball.z};
  return box.gap_squared({centre, centre}) <= ball.radius * ball.radius;
}

}  // namespace

void PairSearch::find(const Paths& paths, std::span<const std::uint32_t> order, Share share,
                      std::vector<RowPair>& pairs) {
  wrap(paths, order);
  const TaskRange own = share_of(std::ssize(granules_), share);
  collector_.collect(own.end - own.first, granules_per_task, pairs,
                     [&](std::size_t k, std::vector<RowPair>& found) {
                       search_from(paths, own.first + k, found);
                     });
}

void PairSearch::wrap(const Paths& paths, std::span<const std::uint32_t> order) {
  const double largest = std::ranges::max(paths.reach);
  const auto frame = SearchFrame::at(working_centre(paths.position), working_centre(paths.velocity),
                                     std::isnormal(largest) ? 1 / largest : 1);
  granules_.resize((order.size() + lanes - 1) / lanes);
  boxes_.resize((granules_.size() + granules_per_tile - 1) / granules_per_tile);
  tile_boxes_.resize(boxes_.size());
  for_each_index(boxes_.size(), 1, [&](std::size_t tile) {
    Box whole;
    for (std::size_t k = tile * granules_per_tile; k < (tile + 1) * granules_per_tile; ++k) {
      Box box;
      for (std::size_t lane = 0; lane < lanes && k < granules_.size(); ++lane) {
        Granule& granule = granules_[k];
        const bool is_star = k * lanes + lane < order.size();
        granule.row[lane] = is_star ? order[k * lanes + lane] : 0;
        const auto [x, y, z, radius] =
            is_star ? paths.ball(granule.row[lane], frame) : PathBall{0, 0, 0, nowhere};
        granule.x[lane] = x;
        granule.y[lane] = y;
        granule.z[lane] = z;
        granule.radius[lane] = radius;
        box.hold(Box::Point{x - radius, y - radius, z - radius});
        box.hold(Box::Point{x + radius, y + radius, z + radius});
      }
      boxes_[tile].set(k % granules_per_tile, box);
      whole.hold(box);
    }
    tile_boxes_[tile] = whole;
  });
}

/// The pairs within a granule, and with those that come after it.
[[gnu::target_clones("avx2", "default")]] void PairSearch::search_from(
    const Paths& paths, std::size_t own, std::vector<RowPair>& found) const {
  const auto try_ball = [&](const Granule& one, std::size_t lane, const Granule& other,
                            unsigned wanted) __attribute__((always_inline)) {
    const PathBall ball = one[lane];
    unsigned hits =
        wanted & lanes_where<lanes>([&](std::size_t k) { return ball.overlaps(other[k]); });
    for (; hits != 0; hits &= hits - 1) {
      const auto [first, second] = std::minmax(one.row[lane], other.row[std::countr_zero(hits)]);
      if (paths.meet(first, second)) found.push_back({first, second});
    }
  };
  const Granule& granule = granules_[own];
  for (std::size_t lane = 1; lane < lanes; ++lane)
    try_ball(granule, lane, granule, lane_bits[lane] - 1);

  const Box box = boxes_[own / granules_per_tile][own % granules_per_tile];
  unsigned later = ~1U << (own % granules_per_tile);
  for (std::size_t tile = own / granules_per_tile; tile < boxes_.size(); ++tile, later = ~0U) {
    if (!box.overlaps(tile_boxes_[tile])) continue;
    const TileBoxes& boxes = boxes_[tile];
    unsigned near = later & lanes_where<granules_per_tile>(
                                [&](std::size_t k) { return box.overlaps(boxes[k]); });
    for (; near != 0; near &= near - 1) {
      const int place = std::countr_zero(near);
      const Box other_box = boxes[place];
      const Granule& other = granules_[tile * granules_per_tile + place];
      const unsigned ours =
          lanes_where<lanes>([&](std::size_t k) { return reaches_into(granule[k], other_box); });
      const unsigned theirs =
          lanes_where<lanes>([&](std::size_t k) { return reaches_into(other[k], box); });
      // One wide ball makes a large box, so the side with fewer is the one to go through.
      const bool by_ours = std::popcount(ours) <= std::popcount(theirs);
      for (unsigned left = by_ours ? ours : theirs; left != 0; left &= left - 1) {
        try_ball(by_ours ? granule : other, std::countr_zero(left), by_ours ? other : granule, ~0U);
      }
    }
  }
}

std::uint64_t PairSearch::memory_bytes() const {
  return granules_.size() * sizeof(Granule) + boxes_.size() * sizeof(TileBoxes);
}

}  // namespace kickdrift::cpu
