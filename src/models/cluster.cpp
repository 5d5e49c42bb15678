#include "models/cluster.hpp"

#include <cmath>
#include <numeric>

#include "analysis/averages.hpp"
#include "analysis/binaries.hpp"
#include "analysis/density_centre.hpp"
#include "analysis/radii.hpp"
#include "core/constants.hpp"
#include "core/henon_units.hpp"
#include "core/two_sum.hpp"
#include "models/binary_orbits.hpp"
#include "models/mass_function.hpp"
#include "models/profiles.hpp"

namespace kickdrift {
namespace {

void scale_to_total(std::vector<double>& masses, double total) {
  const long double sum = std::accumulate(masses.begin(), masses.end(), 0.0L);
  for (double& mass : masses) mass = static_cast<double>(mass / sum * total);
}

/// One for each row: the members of the binaries, the single stars, and then the components.
std::vector<double> draw_all_masses(const ClusterModel& model, std::size_t binaries) {
  Random random(model.seed, Random::Stream::masses);
  std::vector<double> masses =
      model.imf ? draw_masses(*model.imf, model.n, random) : std::vector<double>(model.n, 1);
  if (model.total_mass || !model.imf) scale_to_total(masses, model.total_mass.value_or(1));
  if (model.binaries) {
    pair_masses(std::span(masses).first(2 * binaries), model.binaries->pairing, random);
  }
  for (const Component& component : model.components) {
    masses.insert(masses.end(), component.n, component.mass);
  }
  if (!model.half_mass_radius) scale_to_total(masses, 1);
  return masses;
}

/// The binaries as point masses and then the rest, with the centre of mass at rest at zero.
Particles draw_systems(const ClusterModel& model, std::span<const double> masses,
                       std::size_t binaries) {
  Random random(model.seed, Random::Stream::profile);
  const std::vector<PhasePoint> points = std::visit(
      [&](auto profile) { return draw_points(profile, masses.size() - binaries, random); },
      model.profile);
  Particles systems;
  for (std::size_t k = 0; k < points.size(); ++k) {
    const double mass = k < binaries ? masses[2 * k] + masses[2 * k + 1] : masses[k + binaries];
    systems.add(mass, points[k].position, points[k].velocity);
  }
  const PhasePoint centre = centre_of_mass(systems);
  for (Vec3& position : systems.position) position -= centre.position;
  for (Vec3& velocity : systems.velocity) velocity -= centre.velocity;
  return systems;
}

double half_mass_radius(const Particles& systems) {
  const Core core = find_core(systems, Neighbours(systems));
  return MassProfile(systems.position, systems.mass, core.centre.position).lagrangian_radius(0.5);
}

/// Gives the systems their size and virial ratio, and returns Hénon's unit of length.
double scale_systems(Particles& systems, const ClusterModel& model, double gravitational_constant,
                     const PotentialSum& potentials) {
  if (count_massive(systems) < 2) return model.half_mass_radius.value_or(1);
  const double mass = total_mass(systems);
  const double binding = -potential_energy(systems, potentials(systems));
  const double henon_length =
      mass * mass / (4 * henon_depth(model.virial_ratio * binding, binding));
  const double stretch = model.half_mass_radius
                             ? *model.half_mass_radius / half_mass_radius(systems)
                             : 1 / henon_length;
  const double wanted_energy = model.virial_ratio * gravitational_constant * binding / stretch;
  const double speed_up = std::sqrt(wanted_energy / kinetic_energy(systems));
  for (Vec3& position : systems.position) position = stretch * position;
  for (Vec3& velocity : systems.velocity) velocity = speed_up * velocity;
  return stretch * henon_length;
}

void add_member(Particles& stars, double mass, PhasePoint centre, double share, PhasePoint orbit) {
  const ExactSum position = two_sum(centre.position, share * orbit.position);
  stars.add(mass, position.rounded, centre.velocity + share * orbit.velocity);
  stars.position_low.push_back(position.lost);
}

void tag_components(Particles& stars, const ClusterModel& model) {
  if (model.components.empty()) return;
  stars.component.assign(model.n, 0);
  stars.component_names = {"stars"};
  for (const Component& component : model.components) {
    stars.component.insert(stars.component.end(), component.n, stars.component_names.size());
    stars.component_names.push_back(component.name);
  }
}

}  // namespace

Particles generate_cluster(const ClusterModel& model, const PotentialSum& potentials) {
  const double g = model.half_mass_radius ? constants::gravity : 1;
  const std::size_t binaries =
      model.binaries ? count_binaries(model.n, model.binaries->fraction) : 0;
  const std::vector<double> masses = draw_all_masses(model, binaries);
  Particles systems = draw_systems(model, masses, binaries);
  const double henon_length = scale_systems(systems, model, g, potentials);

  Particles stars;
  Random random(model.seed, Random::Stream::binaries);
  for (std::size_t k = 0; k < binaries; ++k) {
    const double mass = systems.mass[k];
    const PhasePoint centre{systems.position[k], systems.velocity[k]};
    const PhasePoint orbit = draw_orbit(*model.binaries, g * mass, henon_length, random);
    add_member(stars, masses[2 * k], centre, -masses[2 * k + 1] / mass, orbit);
    add_member(stars, masses[2 * k + 1], centre, masses[2 * k] / mass, orbit);
  }
  for (std::size_t k = binaries; k < systems.size(); ++k) {
    stars.add(systems.mass[k], systems.position[k], systems.velocity[k]);
  }
  if (binaries > 0) stars.position_low.resize(stars.size());
  tag_components(stars, model);
  return stars;
}

}  // namespace kickdrift
