#pragma once

#include <optional>
#include <string>

namespace kickdrift::cli {

/// Has a closed pipe or a file past its size limit fail the write, and not end the process.
void report_failed_writes();

/// From now on SIGTERM, SIGINT and SIGUSR1 only ask for a stop. A second SIGINT, a second or more
/// after the first, ends the process at once.
void catch_stop_signals();

/// The name of the signal that asked, if one has.
std::optional<std::string> stop_signal();

}  // namespace kickdrift::cli
