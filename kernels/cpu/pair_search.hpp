#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/close_pairs.hpp"

namespace kickdrift::cpu {

/// Stars that move in straight lines for a while.
struct Paths {
  std::span<const Vec3> position;
  std::span<const Vec3> velocity;
  std::span<const double> reach;
  double duration;
};

/// `Backend::close_pairs` by sweep and prune (Baraff 1992): each path is wrapped in a ball, and a
/// ball is tested only against those that overlap it along x. Stars move little between searches,
/// so their order is kept, though the result does not depend on it.
class PairSearch {
 public:
  explicit PairSearch(const std::vector<double>& mass);

  std::vector<RowPair> find(const Paths& paths);

  std::uint64_t memory_bytes() const;

 private:
  struct Entry {
    float left;  ///< The ball's least x.
    std::uint32_t row;
  };
  struct Ball {
    float x, y, z, radius;
  };

  void wrap(const Paths& paths);
  void sort_entries();
  void sweep(const Paths& paths, std::size_t k, std::vector<RowPair>& found) const;

  std::vector<bool> massive_;
  std::vector<Entry> entries_;
  std::vector<Ball> balls_;                ///< By row.
  std::vector<float> x_, y_, z_, radius_;  ///< The same in the order of `entries_`, padded.
};

}  // namespace kickdrift::cpu
