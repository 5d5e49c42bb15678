#pragma once

#include <functional>

#include "core/forest.hpp"

namespace kickdrift {

/// A star's mass in Msun, by its row, at a time in Myr.
using MassHistory = std::function<double(std::uint32_t row, double time)>;

/// The orbits of a body have gone from one time to another with the masses that they hold. This
/// makes them what they would have become while their stars lost mass in all directions. A loss
/// that is slow beside the period keeps a M and e, and a faster one is integrated.
void follow_winds(Body& body, const MassHistory& mass_at, double from, double to);

}  // namespace kickdrift
