#include "analysis/members.hpp"

#include "analysis/averages.hpp"
#include "analysis/tides.hpp"

namespace kickdrift {
namespace {

/// A handful are needed, unless the cluster is on the point of dissolving.
constexpr int most_passes = 50;

double tide_on(const Core& core, Vec3 origin, const Field& field) {
  const Vec3 position = origin + core.centre.position;
  // A field that is centred inside the cluster's core holds the cluster together.
  return norm(position) > core.radius ? tidal_strength(field, position) : 0;
}

/// Selects by the velocity and Jacobi radius in `members`, and says whether any flag changed.
bool select(const Systems& systems, Vec3 centre, Members& members) {
  const Particles& bodies = systems.bodies;
  bool changed = false;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const double energy =
        norm_squared(bodies.velocity[i] - members.velocity) / 2 + systems.potential[i];
    const bool outside =
        norm_squared(bodies.position[i] - centre) > members.jacobi_radius * members.jacobi_radius;
    const std::uint8_t bound = energy <= 0 && !outside ? 1 : 0;
    changed |= bound != members.bound[i];
    members.bound[i] = bound;
  }
  return changed;
}

void take_mass_and_velocity(const Particles& bodies, Members& members) {
  long double mass = 0;
  VectorSum momentum;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (members.bound[i] == 0) continue;
    mass += bodies.mass[i];
    momentum.add(bodies.mass[i], bodies.velocity[i] - members.velocity);
  }
  members.mass = static_cast<double>(mass);
  if (mass > 0) members.velocity += momentum.divided_by(mass);
}

}  // namespace

Members find_members(const Systems& systems, const Core& core, Vec3 origin,
                     const Gravity& gravity) {
  const Particles& bodies = systems.bodies;
  const double tide = tide_on(core, origin, gravity.field);
  Members members{.bound = std::vector<std::uint8_t>(bodies.size()),
                  .velocity = core.centre.velocity,
                  .jacobi_radius = jacobi_radius(gravity.constant * total_mass(bodies), tide)};
  for (int pass = 0; pass < most_passes; ++pass) {
    if (!select(systems, core.centre.position, members) && pass > 0) break;
    take_mass_and_velocity(bodies, members);
    members.jacobi_radius = jacobi_radius(gravity.constant * members.mass, tide);
  }
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (members.bound[i] == 0 || bodies.mass[i] == 0) continue;
    ++members.massive_count;
    members.kinetic_energy +=
        bodies.mass[i] * norm_squared(bodies.velocity[i] - members.velocity) / 2;
  }
  return members;
}

}  // namespace kickdrift
