#pragma once

#include <functional>

#include "dynamics/method.hpp"

namespace kickdrift {

/// The stars' accelerations from the time, and from their positions and velocities in the galaxy's
/// frame. The time, and the one in the accelerations, are on the user's clock.
using UserForce = std::function<std::vector<Vec3>(double time, const std::vector<Vec3>& position,
                                                  const std::vector<Vec3>& velocity)>;

/// The two kicks round a step are each other's adjoints, so the whole is of second order even if
/// the force depends on the velocities.
enum class KickAt { start, end };

/// Kicks the stars of the state that `method` is in for `steps` of the timeline, and books the
/// work. The method is then in the new state.
void kick_by(const UserForce& force, KickAt side, double steps, const Timeline& timeline,
             double gravitational_constant, Method& method, State& state);

/// The method sees nothing of the force, and would take ever longer steps for stars whose orbits it
/// knows. So they stay no longer than the first.
void retune_under_force(const Method& method, const Moment& now, State& state);

}  // namespace kickdrift
