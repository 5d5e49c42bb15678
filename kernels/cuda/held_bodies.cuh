#pragma once

#include <memory>

#include "core/held_bodies.hpp"
#include "kernels/backends.hpp"

namespace kickdrift::gpu {

/// The bodies' order in space only makes the search fast, and lasts for many short steps.
inline constexpr int steps_per_sort = 64;

/// For a process on its own.
std::unique_ptr<HeldBodies> make_held_bodies(const Hardware& hardware,
                                             double gravitational_constant, Precision precision);

}  // namespace kickdrift::gpu
