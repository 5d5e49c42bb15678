#pragma once

#include <algorithm>
#include <vector>

#include "core/team.hpp"
#include "kickdrift/vec3.hpp"

// A symmetric pair sum visits each pair of tiles once: in row k, tile i meets tile i + k, modulo
// the number of tiles. Within a row every tile is a target once and a source once, so a row that
// writes to two slabs of its own needs no atomics. Slabs are then added in a fixed order, and the
// bits depend on neither the number of threads nor the order in which they run.
namespace kickdrift {

constexpr int ceil_div(int a, int b) { return (a + b - 1) / b; }

/// Rows that run side by side: first, first + stride, and so on.
struct Round {
  int first = 0;
  int stride = 1;
  int rows = 0;

  KD_HOST_DEVICE constexpr int row(int k) const { return first + k * stride; }
};

/// Deals `rows` rows to a team like cards, and groups one share of them into even rounds of at
/// most `most_at_once`. No round is longer than the first.
inline std::vector<Round> deal_rounds(int rows, int most_at_once, Share share) {
  std::vector<Round> rounds;
  int left = ceil_div(rows - share.index, share.count);
  for (int first = share.index; left > 0;) {
    const int now = ceil_div(left, ceil_div(left, std::max(most_at_once, 1)));
    rounds.push_back({first, share.count, now});
    first += now * share.count;
    left -= now;
  }
  return rounds;
}

}  // namespace kickdrift
