#pragma once

#include <vector>

#include "models/cluster.hpp"
#include "models/random.hpp"

namespace kickdrift {

/// Independent draws, none outside the function's range.
std::vector<double> draw_masses(const MassFunction& function, std::size_t n, Random& random);

}  // namespace kickdrift
