#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "cli/commands.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift::cli {

// The statistics are those of a Python library. The package runs the members with this executable.
void fit_command(char** argv, const Team& team) {
  if (team.share().count > 1) throw InputError("a fit is one process; start it without MPI");
  std::string name = "kickdrift-fit";
  const std::filesystem::path own = std::filesystem::read_symlink("/proc/self/exe");
  const std::filesystem::path called(argv[0]);
  setenv("KICKDRIFT_EXECUTABLE", own.c_str(), /*replace=*/1);
  argv[1] = name.data();
  if (called.has_parent_path()) execv((called.parent_path() / name).c_str(), argv + 1);
  execvp(name.c_str(), argv + 1);
  throw MachineError(
      "kickdrift fit needs the Python package, whose kickdrift-fit is not on PATH; activate its "
      "environment, or install it with pip install '.[fit]'");
}

}  // namespace kickdrift::cli
