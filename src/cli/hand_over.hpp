// Commands that are written in Python. As with git, `kickdrift NAME` becomes the program
// kickdrift-NAME, which the package installs.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace kickdrift::cli {

struct PackageCommand {
  const char* name;
  const char* summary;
};

inline constexpr auto package_commands = std::to_array<PackageCommand>({
    {"fit", "Find the birth conditions that end at a cluster's present state"},
    {"import", "Make a snapshot from a catalogue, or from FITS, VOTable, AMUSE or NumPy"},
    {"plot", "Draw a run, a survey, a snapshot or a benchmark"},
    {"cite", "Print the methods and the references that a run used"},
});

bool is_package_command(std::string_view name);

/// Replaces this process. `words` are its command line, with the command's name in second place.
[[noreturn]] void hand_over(std::vector<std::string> words);

}  // namespace kickdrift::cli
