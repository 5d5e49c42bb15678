#include "analysis/diagnostics.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "analysis/averages.hpp"
#include "analysis/density_centre.hpp"
#include "analysis/energy.hpp"
#include "analysis/members.hpp"
#include "analysis/radii.hpp"
#include "analysis/tides.hpp"
#include "analysis/tree_potentials.hpp"

namespace kickdrift {
namespace {

constexpr auto half_mass_index =
    std::ranges::find(lagrangian_percentages, 50) - lagrangian_percentages.begin();

void measure_sums(const Particles& stars, std::span<const double> potential, const Gravity& gravity,
                  Diagnostics& result) {
  result.total_mass = total_mass(stars);
  result.kinetic_energy = kinetic_energy(stars);
  const Energy energy = total_energy(stars, potential, gravity.field);
  result.potential_energy = energy.potential;
  result.external_energy = energy.external;
  result.total_energy = energy.total;
  if (result.potential_energy < 0) {
    result.virial_ratio = result.kinetic_energy / -result.potential_energy;
  }
  VectorSum momentum;
  VectorSum angular_momentum;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    momentum.add(stars.mass[i], stars.velocity[i]);
    angular_momentum.add(stars.mass[i], cross(stars.position[i], stars.velocity[i]));
  }
  result.momentum = momentum.total();
  result.angular_momentum = angular_momentum.total();
  result.origin = stars.origin;
}

std::array<double, lagrangian_percentages.size()> lagrangian_radii(MassProfile& profile) {
  std::array<double, lagrangian_percentages.size()> radii{};
  std::ranges::transform(lagrangian_percentages, radii.begin(),
                         [&](int percent) { return profile.lagrangian_radius(percent / 100.0); });
  return radii;
}

void measure_radii(const Particles& stars, double gravitational_constant, Diagnostics& result) {
  MassProfile profile(stars.position, stars.mass, result.centre.position);
  result.lagrangian_radii = lagrangian_radii(profile);
  result.half_mass_radius = result.lagrangian_radii[half_mass_index];
  result.mean_mass_within_half_mass_radius = profile.mean_mass_within(result.half_mass_radius);
  result.relaxation_time = profile.relaxation_time(gravitational_constant);
}

/// Stars without mass still have a centre and radii: those that equal masses would give them.
void measure_tracers(Particles tracers, Diagnostics& result) {
  std::ranges::fill(tracers.mass, 1.0);
  const Core core = find_core(tracers, Neighbours(tracers));
  result.centre = core.centre;
  result.core_radius = core.radius;
  measure_radii(tracers, 1, result);
  result.mean_mass_within_half_mass_radius = 0;
  result.relaxation_time.reset();
}

double binary_fraction(const Bodies& bodies, const BodySet& set) {
  const auto is_multiple = [&](std::uint32_t body) { return bodies.star_count[body] > 1; };
  return static_cast<double>(std::ranges::count_if(set.rows, is_multiple)) /
         static_cast<double>(set.body_count);
}

void list_members(const Bodies& bodies, const Members& members, Diagnostics& result) {
  std::vector<std::uint8_t> is_member(bodies.points.size());
  for (const std::uint32_t body : members.rows) is_member[body] = 1;
  for (std::size_t i = 0; i < result.bound.size(); ++i) {
    result.bound[i] = is_member[result.body_of_star[i]];
    result.bound_count += result.bound[i];
  }
  result.bound_mass = members.mass;
  result.jacobi_radius = members.jacobi_radius;
  if (members.mass > 0) result.bound_binary_fraction = binary_fraction(bodies, members);
  result.centre = {members.core.centre.position, members.centre.velocity};
  result.core_radius = members.core.radius;
}

void measure_bound_radii(const Particles& stars, double gravitational_constant,
                         Diagnostics& result) {
  if (result.bound_count == stars.size()) {
    result.bound_lagrangian_radii = result.lagrangian_radii;
    result.bound_half_mass_radius = result.half_mass_radius;
    result.bound_relaxation_time = result.relaxation_time;
    return;
  }
  std::vector<double> bound_masses(stars.size());
  std::ranges::transform(stars.mass, result.bound, bound_masses.begin(), std::multiplies());
  MassProfile profile(stars.position, bound_masses, result.centre.position);
  result.bound_lagrangian_radii = lagrangian_radii(profile);
  result.bound_half_mass_radius = result.bound_lagrangian_radii[half_mass_index];
  result.bound_relaxation_time = profile.relaxation_time(gravitational_constant);
}

/// The sum of m r . a over the members, from their pull on each other, from gas, and from a field
/// that confines them. The first is their potential energy.
double virial_of(const Particles& points, const Members& members, Vec3 origin,
                 const Gravity& gravity) {
  long double virial = 0;
  for (const std::uint32_t i : members.rows) {
    if (points.mass[i] == 0) continue;
    if (members.body_count > 1) virial += points.mass[i] * members.potential[i] / 2;
    virial += points.mass[i] * dot(points.position[i], acceleration_by(Role::gas, gravity.field, {},
                                                                       points.position[i]));
    if (!members.is_confined) continue;
    const Vec3 position = origin + points.position[i];
    virial +=
        points.mass[i] * dot(position, acceleration_by(Role::galaxy, gravity.field, position));
  }
  return static_cast<double>(virial);
}

/// Returns kT, which is two thirds of a member's mean kinetic energy.
double measure_motions(const Particles& points, const Members& members, const Gravity& gravity,
                       Diagnostics& result) {
  if (members.mass == 0) return 0;
  long double twice_kinetic = 0;
  for (const std::uint32_t i : members.rows) {
    twice_kinetic += points.mass[i] * norm_squared(points.velocity[i] - members.centre.velocity);
  }
  const auto kinetic = static_cast<double>(twice_kinetic / 2);
  result.velocity_dispersion = std::sqrt(2 * kinetic / (3 * members.mass));
  const double virial = virial_of(points, members, result.origin.position, gravity);
  if (virial < 0) result.bound_virial_ratio = kinetic / -virial;
  return 2 * kinetic / (3 * static_cast<double>(members.body_count));
}

/// A multiple that is the only member is the cluster, and not a body in one. So is a black hole
/// with the many stars that orbit it undisturbed.
bool is_the_cluster(std::uint32_t body, const Bodies& bodies, const Members& members) {
  return bodies.star_count[body] > (members.body_count == 1 ? 1 : Neighbours::wanted);
}

/// Takes the motions and the core with such a multiple opened into its binaries and single stars,
/// or into its two stars if it has no more. Returns kT.
double measure_opened(const Particles& stars, std::span<const double> potential,
                      std::vector<Link> links, Members members, const Gravity& gravity,
                      Diagnostics& result) {
  const bool is_binary = members.star_count == 2;
  std::erase_if(
      links, [&](const Link& link) { return result.body_of_star[link.first] == members.dominant; });
  if (!is_binary) std::ranges::copy(links_of(result.binaries), std::back_inserter(links));
  Bodies parts = as_bodies(stars, potential, links, gravity);
  std::vector<std::uint32_t> inside;
  std::vector<std::uint32_t> outside;
  for (std::uint32_t i = 0, part = 0; i < stars.size(); ++i) {
    if (parts.body_of_star[i] != part) continue;  // It is not the first star of its part.
    (result.bound[i] != 0 ? inside : outside).push_back(part++);
  }
  Particles own;
  for (const std::uint32_t part : inside) {
    own.add(parts.points.mass[part], parts.points.position[part], parts.points.velocity[part]);
  }
  const Core core = find_core(own, Neighbours(own));
  result.centre.position = core.centre.position;
  result.core_radius = core.radius;
  PotentialsAt(parts.points, inside, gravity.softening)
      .add(outside, -gravity.constant, parts.potential);
  static_cast<BodySet&>(members) = set_of(parts, std::move(inside));
  members.potential = std::move(parts.potential);
  if (!is_binary) result.bound_binary_fraction = binary_fraction(parts, members);
  const double kt = measure_motions(parts.points, members, gravity, result);
  return is_binary ? 0 : kt;
}

void measure_structure(const Particles& stars, std::span<const double> potential,
                       const Gravity& gravity, std::span<const std::uint8_t> is_detached,
                       Diagnostics& result) {
  const Neighbours neighbours(stars);
  result.closest_massive_pair = closest_pair(stars, neighbours);
  Multiples multiples = find_multiples(stars, neighbours, gravity);
  result.binaries = std::move(multiples.binaries);
  Bodies bodies = as_bodies(stars, potential, multiples.links, gravity);
  result.body_of_star = bodies.body_of_star;
  for (std::size_t i = 0; i < is_detached.size(); ++i) {
    if (is_detached[i] == 0) continue;
    bodies.points.mass[bodies.body_of_star[i]] = 0;
    bodies.star_count[bodies.body_of_star[i]] = 0;
  }

  const Members members = find_members(
      bodies, multiples.neighbours.renumbered(bodies.body_of_star, multiples.is_absorbed),
      stars.origin, gravity);
  list_members(bodies, members, result);
  const double kt =
      members.dominant && is_the_cluster(*members.dominant, bodies, members)
          ? measure_opened(stars, potential, std::move(multiples.links), members, gravity, result)
          : measure_motions(bodies.points, members, gravity, result);
  measure_radii(stars, gravity.constant, result);
  measure_bound_radii(stars, gravity.constant, result);

  if (result.binaries.empty()) return;
  const Binary& hardest = *std::ranges::max_element(result.binaries, {}, &Binary::binding_energy);
  result.hardest_binary_kt = kt > 0 ? hardest.binding_energy / kt : Diagnostics::undefined;
}

}  // namespace

Diagnostics measure(const Particles& stars, std::span<const double> potential,
                    const Gravity& gravity, std::span<const std::uint8_t> is_detached) {
  Diagnostics result;
  result.bound.resize(stars.size());
  result.body_of_star.resize(stars.size());
  std::iota(result.body_of_star.begin(), result.body_of_star.end(), 0);
  result.lagrangian_radii.fill(Diagnostics::undefined);
  result.bound_lagrangian_radii.fill(Diagnostics::undefined);
  measure_sums(stars, potential, gravity, result);
  if (!std::ranges::all_of(stars.position, is_finite)) result.total_energy = Diagnostics::undefined;
  if (!std::isfinite(result.total_energy)) return result;

  if (result.total_mass > 0) {
    measure_structure(stars, potential, gravity, is_detached, result);
  } else {
    measure_tracers(stars, result);
  }
  return result;
}

double internal_virial_ratio(const Diagnostics& diagnostics) {
  if (!(diagnostics.potential_energy < 0)) return Diagnostics::undefined;
  const double bulk = norm_squared(diagnostics.momentum) / (2 * diagnostics.total_mass);
  const double internal = diagnostics.kinetic_energy - bulk;
  const bool is_rounding = internal < 1e-14 * bulk;
  return is_rounding ? 0 : internal / -diagnostics.potential_energy;
}

}  // namespace kickdrift
