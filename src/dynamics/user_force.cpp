#include "dynamics/user_force.hpp"

namespace kickdrift {

void kick_by(const UserForce& force, KickAt side, double steps, const Timeline& timeline,
             double gravitational_constant, Method& method, State& state) {
  method.leave(state);
  method.settle(state, /*exactly=*/false);
  const Particles& stars = state.stars;
  const double time = timeline.time_at(state.time);
  const double duration = timeline.direction() * timeline.dt * steps;
  std::vector<Vec3> position = stars.position;
  std::vector<Vec3> velocity = stars.velocity;
  for (Vec3& each : position) each += stars.origin.position;
  for (Vec3& each : velocity) each += stars.origin.velocity;

  std::vector<Vec3> acceleration = force(time, position, velocity);
  if (side == KickAt::end) {
    std::vector<Vec3> after = velocity;
    for (std::size_t i = 0; i < stars.size(); ++i) after[i] += duration * acceleration[i];
    acceleration = force(time, position, after);
  }

  Changes changes{.account = &EnergyBudget::edits};
  long double work = 0;
  for (std::uint32_t i = 0; i < stars.size(); ++i) {
    const Vec3 kick = duration * acceleration[i];
    if (kick == Vec3{}) continue;
    changes.edits.push_back({.row = i, .mass = stars.mass[i], .kick = kick});
    work += stars.mass[i] * dot(kick, velocity[i] + kick / 2);
  }
  state.exchanged.edits += static_cast<double>(work);
  apply(changes, gravitational_constant, state);
  method.enter(state);
}

void retune_under_force(const Method& method, const Moment& now, State& state) {
  method.retune(now, state);
  Tuning& tuning = state.tuning;
  if (tuning.exponent <= 0) return;
  tuning.exponent = 0;
  tuning.freedom.of_step = false;
  method.retune(now, state);
  tuning.freedom.of_step = true;
}

}  // namespace kickdrift
