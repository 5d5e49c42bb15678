#pragma once

#include "kernels/backends.hpp"

namespace kickdrift {

/// How far a few stars end from where the CPU takes them, in pc, in the Milky Way with a bar and
/// spiral arms.
double miss_in_galaxy(const Hardware& hardware);

}  // namespace kickdrift
