#pragma once

#include <string_view>

// Results go to standard output, and all else to standard error.
namespace kickdrift::cli {

/// Of a team's processes only the first speaks, but for an error.
void silence();

void print_result(std::string_view text);

/// Throws MachineError if a result could not be written.
void require_results_written();

/// A failure to write it is no reason to stop a run.
void print_aside(std::string_view text);

/// One line: the program's name, `kind` and `text`.
void print_message(std::string_view kind, std::string_view text);

}  // namespace kickdrift::cli
