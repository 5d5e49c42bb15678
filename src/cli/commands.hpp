#pragma once

#include <stdexcept>

#include "cli/machine.hpp"
#include "cli/print.hpp"

// One file a command. They throw, and main turns that into a message and an exit code.
namespace kickdrift::cli {

/// A run that can be resumed.
struct StoppedEarly : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Parses the command line and carries it out.
void dispatch(int argc, char** argv, const launch::Place& place);

void run_command(const Options& options, const Machine& machine);
void resume_command(const Options& options, const Machine& machine);
void survey_command(const Options& options, const Machine& machine);
void init_command(const Options& options, const Machine& machine);
void info_command(const Options& options, const Machine& machine);
void convert_command(const Options& options, const Machine& machine);
void scenarios_command(const Options& options, const Machine& machine);
void bench_command(const Options& options, const Machine& machine);
void completion_command(const Options& options, const Machine& machine);
void check_command(const Options& options, const Machine& machine);

}  // namespace kickdrift::cli
