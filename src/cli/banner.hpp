#pragma once

#include "cli/machine.hpp"
#include "run/setup.hpp"

namespace kickdrift::cli {

/// What a run opens with: all that it was told or has chosen.
std::string banner(const Setup& setup, const Machine& machine, const std::filesystem::path& folder);

}  // namespace kickdrift::cli
