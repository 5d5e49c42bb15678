#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <limits>

namespace standin {

/// The card that the stand-in pretends to be, and what has been asked of it. A whole program sets
/// the first three through the environment variables that are named beside them.
struct Card {
  static constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t count = 1;                      ///< KICKDRIFT_STANDIN_DEVICES
  std::uint64_t memory_bytes = 80'000'000'000;  ///< KICKDRIFT_STANDIN_MEMORY

  /// KICKDRIFT_STANDIN_FAULT_AFTER: the launch after so many faults. As on a GPU it seems to
  /// succeed, and every later call fails.
  std::uint64_t fault_after = never;

  int driver_version = CUDART_VERSION;
  int compute_capability = 90;

  /// Blocks, warps and lanes run from last to first. No result may depend on it.
  bool reversed = false;

  /// Kernels are checked against the launch limits, but not run.
  bool idle = false;

  std::uint64_t launches = 0;
  std::uint64_t copies = 0;
  std::uint64_t synchronisations = 0;
  std::uint64_t allocations = 0;
};

Card& card();

}  // namespace standin
