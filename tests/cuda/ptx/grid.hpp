#pragma once

#include "ptx/warp.hpp"

namespace ptx {

struct Launch {
  unsigned columns = 1;  ///< Of blocks.
  unsigned rows = 1;
  unsigned layers = 1;
  unsigned threads = 0;  ///< In a block.
  std::size_t shared_bytes = 0;
  std::vector<char> parameters;

  bool is_reversed = false;  ///< Blocks, warps and atomic operations go from last to first.
  unsigned stride = 1;       ///< Only one block in so many runs, and is counted for them all.
};

/// The instructions of a launch. A warp takes each once, for however few of its lanes.
struct Counts {
  double instructions = 0;
  double fp64_operations = 0;
  double longest_warp = 0;
};

/// Runs the grids of one kernel, block after block. A warp runs as far ahead of the others as the
/// barriers allow, which exposes any that is missing.
class Grid {
 public:
  explicit Grid(Kernel code) : kernel(std::move(code)) {}

  /// Throws a Fault that names the kernel and the instruction.
  Counts run(const Launch& launch, const Allocations& allocations);

  const Kernel kernel;

 private:
  void start_warp(const Launch& launch, unsigned block, unsigned index);
  double advance(Warp& warp, Counts& counts);
  bool pass_barrier(std::span<Warp> warps);

  Memory memory_;
  std::vector<Warp> warps_;
  std::int32_t at_ = 0;  ///< The latest instruction.
};

}  // namespace ptx
