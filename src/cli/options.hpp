#pragma once

#include <optional>
#include <string>
#include <vector>

namespace kickdrift::cli {

/// The command line, as plain values. Each command reads those that it offers.
struct Options {
  std::string input;  ///< A scenario, a folder or a file.
  std::string output;
  std::vector<std::string> settings;
  std::vector<std::string> varied;
  std::vector<std::string> priors;
  std::size_t draws = 0;
  bool together = false;
  std::string from;
  std::optional<std::string> units;
  std::optional<std::string> columns;
  bool overwrite = false;
  bool exact = false;
  bool galactocentric = false;
  bool json = false;

  std::string backend = "auto";
  std::optional<int> device;
  std::optional<int> threads;
  std::optional<int> jobs;
  std::optional<std::string> wall_limit;
  std::string checkpoint_every = "5min";
  bool independent = false;
  bool quiet = false;

  std::vector<std::size_t> sizes;
  std::vector<std::string> precisions;
  std::vector<std::string> integrators;
  bool shapes = false;
};

}  // namespace kickdrift::cli
