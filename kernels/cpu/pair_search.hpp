#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/parallel_lists.hpp"
#include "core/team.hpp"
#include "kernels/cpu/boxes.hpp"
#include "kernels/path_ball.hpp"

namespace kickdrift::cpu {

template <class T>
using HostSpan = std::span<T>;
using Paths = kickdrift::Paths<HostSpan>;

/// `ShellSums::find_pairs`, through the boxes round granules of 16 balls and tiles of 32 granules.
class PairSearch {
 public:
  /// Any `order` of the rows is right, and one in space is fast. The pairs follow it, so those who
  /// go through them find their bodies in the cache. Those of all the shares make up the whole.
  void find(const Paths& paths, std::span<const std::uint32_t> order, Share share,
            std::vector<RowPair>& pairs);

  std::uint64_t memory_bytes() const;

 private:
  static constexpr std::size_t lanes = 16;

  struct alignas(64) Granule {
    float x[lanes];
    float y[lanes];
    float z[lanes];
    float radius[lanes];
    std::uint32_t row[lanes];

    PathBall operator[](std::size_t lane) const {
      return {x[lane], y[lane], z[lane], radius[lane]};
    }
  };

  void wrap(const Paths& paths, std::span<const std::uint32_t> order);
  [[gnu::target_clones("avx2", "default")]] void search_from(const Paths& paths, std::size_t own,
                                                             std::vector<RowPair>& found) const;

  std::vector<Granule> granules_;
  std::vector<TileBoxes> boxes_;
  std::vector<Box> tile_boxes_;
  Collector<RowPair> collector_;
};

}  // namespace kickdrift::cpu
