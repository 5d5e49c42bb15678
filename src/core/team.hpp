#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace kickdrift {

/// One process's part of a pair sum: part `index` of `count`.
struct Share {
  int index = 0;
  int count = 1;
};

/// An array that is summed over a team is cut into slices of this size, one for each process. The
/// last ones may be shorter, or empty.
constexpr std::size_t slice_size(std::size_t values, Share share) {
  return (values + share.count - 1) / share.count;
}

/// The processes that share a run. Each holds every star and takes every step; they divide the
/// pair sum, and under `nested` the search, the tides and the crowds. This base class is a process
/// on its own.
class Team {
 public:
  virtual ~Team() = default;

  virtual Share share() const { return {}; }

  /// Replaces `values` by their sum over the team, with the same bits in every process.
  virtual void sum(std::span<double> /*values*/) {}

  /// Must set this process's slice of the values to the sum of its parts, before it returns.
  using AddParts = std::function<void(std::span<double> slice)>;

  /// The same sum, with the adding left to the caller. `parts` has room for a slice from each
  /// process, and receives their values for this one's slice, in order.
  virtual void sum_in_slices(std::span<double> /*values*/, std::span<double> /*parts*/,
                             const AddParts& /*add*/) {}

  /// Whether those two arrays may be on a GPU.
  virtual bool reaches_gpu_memory() const { return false; }

  /// Replaces `bytes` by those of all the processes, in their order.
  virtual void concatenate(std::vector<std::byte>& /*bytes*/) {}
};

}  // namespace kickdrift
