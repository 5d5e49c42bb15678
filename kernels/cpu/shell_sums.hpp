#pragma once

#include <memory>

#include "core/shell_sums.hpp"
#include "core/team.hpp"

namespace kickdrift::cpu {

/// The boxes round runs of 16 sorted points only tell which runs lie wholly outside a shell, and
/// which are far enough apart for the cheaper law of Newton. `team` must outlive it.
std::unique_ptr<ShellSums> make_shell_sums(double gravitational_constant, Precision precision,
                                           Team& team);

}  // namespace kickdrift::cpu
