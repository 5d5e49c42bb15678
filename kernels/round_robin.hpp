#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/team.hpp"
#include "kickdrift/vec3.hpp"

// A symmetric pair sum visits each pair of tiles once: in row k, tile i meets tile i + k, modulo
// the number of tiles. Within a row every tile is a target once and a source once, so a row that
// writes to two slabs of its own needs no atomics. Slabs are then added in a fixed order, and the
// bits depend on neither the number of threads nor the order in which they run.
namespace kickdrift {

KD_HOST_DEVICE constexpr int ceil_div(int a, int b) { return (a + b - 1) / b; }

/// Consecutive tasks. The pair of tiles in row k with target i is task k * tiles + i.
struct TaskRange {
  std::int64_t first = 0;
  std::int64_t end = 0;

  KD_HOST_DEVICE constexpr bool contains(std::int64_t task) const {
    return first <= task && task < end;
  }
};

/// With an even number of tiles this ends halfway along the last row, whose rest would repeat it.
constexpr std::int64_t tile_pair_count(std::int64_t tiles) { return tiles * (tiles + 1) / 2; }

constexpr TaskRange share_of(std::int64_t tasks, Share share) {
  return {tasks * share.index / share.count, tasks * (share.index + 1) / share.count};
}

/// Rows that run side by side.
struct Round {
  int first_row = 0;
  int rows = 0;
};

/// Groups the rows that hold `pairs` into even rounds of at most `most_pairs`, or of one row.
/// There is always a first round, and none is longer.
inline std::vector<Round> plan_rounds(int tiles, TaskRange pairs, int most_pairs) {
  const int most_rows = std::max(most_pairs / tiles, 1);
  const auto last = static_cast<int>(std::max(pairs.first, pairs.end - 1) / tiles);
  std::vector<Round> rounds;
  for (auto row = static_cast<int>(pairs.first / tiles); row <= last; row += rounds.back().rows) {
    const int left = last + 1 - row;
    rounds.push_back({row, ceil_div(left, ceil_div(left, most_rows))});
  }
  return rounds;
}

}  // namespace kickdrift
