#pragma once

#include <span>

namespace kickdrift {

/// One process's part of a pair sum: part `index` of `count`.
struct Share {
  int index = 0;
  int count = 1;
};

/// The processes that share a run. Each holds every star and takes every step; they divide only
/// the pair sum. This base class is a process on its own.
class Team {
 public:
  virtual ~Team() = default;

  virtual Share share() const { return {}; }

  /// Replaces `values` by their sum over the team, with the same bits in every process.
  virtual void sum(std::span<double> /*values*/) {}
};

}  // namespace kickdrift
