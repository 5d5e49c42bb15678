#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/path_ball.hpp"

namespace kickdrift::cpu {

template <class T>
using HostSpan = std::span<T>;
using Paths = kickdrift::Paths<HostSpan>;

/// `ShellSums::find_pairs`, by a sweep along x in each of some strips of y. Stars move little
/// between searches, so their order is kept, though the result does not depend on it.
class PairSearch {
 public:
  std::vector<RowPair> find(const Paths& paths);

  std::uint64_t memory_bytes() const;

 private:
  struct Entry {
    float left;  ///< The ball's least x.
    std::uint32_t row;
  };

  /// A ball in one of the strips that it reaches into.
  struct Slot {
    std::uint32_t row;
    bool starts_here;  ///< Whether it is in no earlier strip.
  };

  void wrap(const Paths& paths);
  void sort_entries();
  void fill_strips();
  [[gnu::target_clones("avx2", "default")]] void sweep(const Paths& paths, std::size_t k,
                                                       std::vector<RowPair>& found) const;

  std::vector<Entry> entries_;
  std::vector<PathBall> balls_;  ///< By row.
  std::vector<Slot> slots_;      ///< Strip by strip in the order of `entries_`, each one padded.
  std::vector<float> x_, y_, z_, radius_;  ///< Of the slots' balls.
};

}  // namespace kickdrift::cpu
