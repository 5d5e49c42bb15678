#pragma once

#include "orbits/forest.hpp"

namespace kickdrift::scattering {

/// An encounter is over once the tide on each multiple, over its own pull, is weaker than this.
inline constexpr double final_tide = 1e-5;

/// A few stars, nested until no two bodies are bound. A star's row is its number.
using Hierarchy = boost::container::small_vector<Body, 4>;

/// The tide of `other` on a multiple, over its own pull at `apocentre`.
double tide_on(const Point& centre, double apocentre, const Point& other);

/// Whether every multiple is stable and undisturbed, and all are parting for good.
bool is_final(const Hierarchy& bodies);

}  // namespace kickdrift::scattering
