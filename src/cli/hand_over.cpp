#include "cli/hand_over.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "kickdrift/error.hpp"

namespace kickdrift::cli {

bool is_package_command(std::string_view name) {
  return std::ranges::any_of(package_commands, [&](const auto& each) { return each.name == name; });
}

void hand_over(std::vector<std::string> words) {
  const std::string command = words.at(1);
  const std::string program = words[1] = "kickdrift-" + command;
  std::vector<char*> arguments(words.size());
  std::transform(words.begin() + 1, words.end(), arguments.begin(),
                 [](std::string& word) { return word.data(); });

  const std::filesystem::path own = std::filesystem::read_symlink("/proc/self/exe");
  setenv("KICKDRIFT_EXECUTABLE", own.c_str(), /*replace=*/1);  // For the runs of a fit.
  for (const std::filesystem::path& sibling : {std::filesystem::path(words[0]), own}) {
    if (sibling.has_parent_path())
      execv((sibling.parent_path() / program).c_str(), arguments.data());
  }
  execvp(program.c_str(), arguments.data());
  throw MachineError(
      fmt::format("kickdrift {} needs the Python package, whose {} is not on PATH; activate its "
                  "environment, or install it with pip",
                  command, program));
}

}  // namespace kickdrift::cli
