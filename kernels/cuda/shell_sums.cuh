#pragma once

#include <memory>

#include "core/shell_sums.hpp"
#include "kernels/backends.hpp"

namespace kickdrift::gpu {

/// A sum or a search is one copy to the card, a few kernels, one copy back and one wait.
std::unique_ptr<ShellSums> make_shell_sums(const Hardware& hardware, double gravitational_constant,
                                           Precision precision);

}  // namespace kickdrift::gpu
