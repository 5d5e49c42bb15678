#pragma once

#include <vector>

#include "kickdrift/particles.hpp"
#include "models/cluster.hpp"
#include "models/random.hpp"

// Each profile draws `n` points in units of its own. generate_cluster scales them.
namespace kickdrift {

std::vector<PhasePoint> draw_points(PlummerModel model, std::size_t n, Random& random);
std::vector<PhasePoint> draw_points(KingModel model, std::size_t n, Random& random);
std::vector<PhasePoint> draw_points(UniformModel model, std::size_t n, Random& random);

}  // namespace kickdrift
