#pragma once

#include <span>
#include <string>
#include <vector>

#include "survey/grid.hpp"

namespace kickdrift {

/// A grid of `count` draws from the `priors`, each combined with all the values of `lists`. Every
/// draw has a seed of its own, unless one of the keys is the seed. A larger count begins with the
/// same draws.
Grid draw_grid(std::span<const std::string> priors, std::size_t count,
               std::vector<std::string> lists, Document base);

}  // namespace kickdrift
