#pragma once

#include <algorithm>
#include <atomic>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <numeric>

namespace kickdrift {

/// Union-find, in which a set is named by its least member whatever the order of the joins.
/// Several threads may find and join at once.
class DisjointSets {
 public:
  void reset(std::size_t count) {
    parent_.resize(count);
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  std::size_t size() const { return parent_.size(); }

  /// Makes a set of it again. The others of its old set must be reset too, or not be asked for.
  void reset_member(std::uint32_t member) { parent_[member] = member; }

  std::uint32_t find(std::uint32_t member) {
    for (std::uint32_t parent = parent_of(member).load(relaxed); parent != member;) {
      const std::uint32_t above = parent_of(parent).load(relaxed);
      if (above != parent) parent_of(member).store(above, relaxed);
      member = parent;
      parent = above;
    }
    return member;
  }

  void join(std::uint32_t first, std::uint32_t second) {
    do {
      first = find(first);
      second = find(second);
      if (first > second) std::swap(first, second);
    } while (first != second && !parent_of(second).compare_exchange_weak(second, first, relaxed));
  }

 private:
  static constexpr std::memory_order relaxed = std::memory_order_relaxed;

  std::atomic_ref<std::uint32_t> parent_of(std::uint32_t member) {
    return std::atomic_ref<std::uint32_t>(parent_[member]);
  }

  boost::container::small_vector<std::uint32_t, 16> parent_;
};

}  // namespace kickdrift
