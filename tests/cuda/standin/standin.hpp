#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>

#include "ptx/grid.hpp"

// Takes the place of the CUDA runtime under the object file that nvcc made, and runs its PTX on the
// CPU. Nothing in a stream runs until the host waits for it.
namespace standin {

/// The card that the stand-in pretends to be, and what has been asked of it. A whole program sets
/// the first few through the environment variables that are named beside them.
struct Card {
  static constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t count = 1;                      ///< KICKDRIFT_STANDIN_DEVICES
  std::uint64_t memory_bytes = 80'000'000'000;  ///< KICKDRIFT_STANDIN_MEMORY

  /// KICKDRIFT_STANDIN_FAULT_AFTER: the launch after so many faults. As on a GPU it seems to
  /// succeed, and every later call fails.
  std::uint64_t fault_after = never;

  /// KICKDRIFT_STANDIN_BUSY: so many of the first cards belong to other processes.
  std::uint64_t busy = 0;

  /// KICKDRIFT_STANDIN_REVERSED: blocks, warps and atomic operations go from last to first. No
  /// result may depend on it.
  std::uint64_t reversed = 0;

  std::uint64_t refused_allocation = never;  ///< The one that comes after so many fails.
  int driver_version = CUDART_VERSION;
  int compute_capability = 90;
  int slowness_of_doubles = 2;

  /// Kernels are checked against the launch limits, but not run.
  bool idle = false;

  /// If these are set, they say how many blocks of a kernel are counted for each one that is run,
  std::function<unsigned(std::string_view kernel, unsigned blocks)> stride_of;
  /// and are told what it has done.
  std::function<void(std::string_view kernel, const ptx::Counts&)> on_kernel;

  std::uint64_t launches = 0;  ///< A copy within the card is one too.
  std::uint64_t copies = 0;    ///< Clearing memory is one too.
  std::uint64_t copied_bytes = 0;
  std::uint64_t synchronisations = 0;
  std::uint64_t allocations = 0;
  std::uint64_t holdups = 0;           ///< Calls that make every stream wait.
  int device = 0;                      ///< The last that was selected.
  cudaStream_t last_stream = nullptr;  ///< Of the latest launch.
  bool has_faulted = false;
  double seconds_inside = 0;  ///< Of the processor's, spent on what a card or its driver would do.
};

Card& card();

}  // namespace standin
