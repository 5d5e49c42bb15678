#pragma once

#include <string>
#include <vector>

#include "io/run_folder.hpp"
#include "io/snapshot.hpp"

namespace kickdrift {

/// What can be saved from a run's folder.
struct Recovery {
  std::optional<Snapshot> state;  ///< The most advanced whole one, with its restart.
  std::filesystem::path source;
  std::vector<std::string> faults;              ///< One line for each damaged file.
  std::vector<std::filesystem::path> unusable;  ///< Those, and files that lie past them.
};

/// Only reads. It falls back to before a damaged newest snapshot, so that it is written again.
Recovery recover(const RunFolder& folder);

}  // namespace kickdrift
