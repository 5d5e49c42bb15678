#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "kickdrift/vec3.hpp"

// Pairs of stars or bodies that are near each other.
namespace kickdrift {

/// A point that moves in a straight line.
struct Path {
  Vec3 position;
  Vec3 velocity;
  double reach = 0;  ///< Two are close within the sum of their reaches.
};

struct RowPair {
  std::uint32_t first = 0;
  std::uint32_t second = 0;  ///< Greater than `first`.

  auto operator<=>(const RowPair&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// Puts pairs into ascending order by counting, and keeps its memory from call to call.
class PairSorter {
 public:
  /// All rows are under `count`.
  void sort(std::vector<RowPair>& pairs, std::size_t count) {
    sorted_.resize(pairs.size());
    const auto sort_by = [&](auto key, const std::vector<RowPair>& from, std::vector<RowPair>& to) {
      place_.assign(count + 1, 0);
      for (const RowPair& pair : from) ++place_[pair.*key + 1];
      std::partial_sum(place_.begin(), place_.end(), place_.begin());
      for (const RowPair& pair : from) to[place_[pair.*key]++] = pair;
    };
    sort_by(&RowPair::second, pairs, sorted_);
    sort_by(&RowPair::first, sorted_, pairs);
  }

 private:
  std::vector<RowPair> sorted_;
  std::vector<std::uint32_t> place_;
};

/// The least squared length of `separation` + s `travel`, for s from 0 to 1.
KD_HOST_DEVICE inline double closest_approach_squared(Vec3 separation, Vec3 travel) {
  const double ahead = -dot(separation, travel) / norm_squared(travel);
  const double s = ahead > 0 ? ahead : 0;  // Without travel it is NaN, which gives 0 too.
  return norm_squared(separation + (s < 1 ? s : 1) * travel);
}

/// Whether two stars that keep their velocities are close at any time within `duration`, which may
/// be zero or negative. Swapping the stars changes no bit, and one that is not finite meets none.
KD_HOST_DEVICE inline bool come_close(const Path& a, const Path& b, double duration) {
  const double reach = a.reach + b.reach;
  return closest_approach_squared(b.position - a.position, duration * (b.velocity - a.velocity)) <
         reach * reach;
}

}  // namespace kickdrift
