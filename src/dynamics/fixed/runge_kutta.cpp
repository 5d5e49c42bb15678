#include "dynamics/fixed/runge_kutta.hpp"

#include <vector>

namespace kickdrift {
namespace {

/// The time derivative of every star and of the origin.
struct Rates {
  std::vector<Vec3> velocity;
  std::vector<Vec3> acceleration;
  Vec3 origin_velocity;
  Vec3 origin_acceleration;
  double field_power;
};

Rates rates_at(Backend& backend, const Particles& stars) {
  backend.load(stars);
  backend.update_forces();
  return {stars.velocity, backend.accelerations(), stars.origin.velocity,
          backend.frame().acceleration, backend.frame().field_power()};
}

Particles advanced(Particles stars, double dt, const Rates& rates) {
  for (std::size_t i = 0; i < stars.size(); ++i) {
    stars.position[i] += dt * rates.velocity[i];
    stars.velocity[i] += dt * rates.acceleration[i];
  }
  stars.origin.position += dt * rates.origin_velocity;
  stars.origin.velocity += dt * rates.origin_acceleration;
  return stars;
}

}  // namespace

void runge_kutta_step(Backend& backend, double dt) {
  Particles start{.mass = backend.masses()};
  backend.download(start);

  const Rates k1 = rates_at(backend, start);
  FieldClock clock = backend.frame().clock;
  backend.set_clock({clock.time + dt / 2, clock.era});
  const Rates k2 = rates_at(backend, advanced(start, dt / 2, k1));
  const Rates k3 = rates_at(backend, advanced(start, dt / 2, k2));
  clock.time += dt;
  backend.set_clock(clock);
  const Rates k4 = rates_at(backend, advanced(start, dt, k3));
  backend.load(advanced(advanced(advanced(advanced(start, dt / 6, k1), dt / 3, k2), dt / 3, k3),
                        dt / 6, k4));
  clock.work += dt / 6 * (k1.field_power + 2 * (k2.field_power + k3.field_power) + k4.field_power);
  backend.set_clock(clock);
}

}  // namespace kickdrift
