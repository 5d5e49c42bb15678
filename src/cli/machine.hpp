#pragma once

#include "cli/options.hpp"
#include "kernels/backends.hpp"
#include "launch/launch.hpp"

namespace kickdrift::cli {

/// Where the flags say that a command runs.
struct Machine {
  Hardware hardware;
  int threads = 1;
  std::string why_no_gpu;  ///< If `auto` fell back to the CPU.

  std::string description() const;
};

/// All the processes of a team choose the same kind of processor.
Machine choose_machine(const Options& options, const launch::Place& place);

}  // namespace kickdrift::cli
