#pragma once

#include <map>
#include <string>
#include <vector>

namespace kickdrift::cli {

/// The flags of each command.
using Vocabulary = std::map<std::string, std::vector<std::string>>;

/// Prints what the last of `words` could be, one a line, and leaves it to the shell to keep those
/// that fit. `words` are a command line that begins with `kickdrift --complete`.
void complete(const std::vector<std::string>& words, const Vocabulary& commands);

}  // namespace kickdrift::cli
