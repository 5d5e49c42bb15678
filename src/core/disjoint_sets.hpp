#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <numeric>

namespace kickdrift {

/// Union-find, in which a set is named by its least member whatever the order of the joins.
class DisjointSets {
 public:
  void reset(std::size_t count) {
    parent_.resize(count);
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  std::uint32_t find(std::uint32_t member) {
    while (parent_[member] != member) member = parent_[member] = parent_[parent_[member]];
    return member;
  }

  void join(std::uint32_t first, std::uint32_t second) {
    const std::uint32_t a = find(first);
    const std::uint32_t b = find(second);
    parent_[std::max(a, b)] = std::min(a, b);
  }

 private:
  boost::container::small_vector<std::uint32_t, 16> parent_;
};

}  // namespace kickdrift
