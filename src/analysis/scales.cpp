#include "analysis/scales.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/averages.hpp"
#include "analysis/bodies.hpp"
#include "analysis/diagnostics.hpp"
#include "analysis/energy.hpp"
#include "core/central_mass.hpp"

namespace kickdrift {
namespace {

/// About the centre of mass.
struct InternalEnergy {
  double kinetic = 0;
  double binding = 0;  ///< |W|.

  double scale() const { return (kinetic + binding) / 3; }
};

InternalEnergy energy_outside(std::span<const Link> links, const Particles& stars,
                              std::span<const double> potential, const Gravity& gravity) {
  const Bodies bodies = as_bodies(stars, potential, links, gravity);
  if (count_massive(bodies.points) < 2) return {};
  return {kinetic_energy(bodies.points, centre_of_mass(bodies.points).velocity),
          std::max(-potential_energy(bodies.points, bodies.potential), 0.0)};
}

/// An orbit that joins stars, or several.
struct Bond {
  std::vector<Link> links;
  double binding_energy = 0;
};

double binding_energy_of(std::span<const std::size_t> rows, const Particles& stars,
                         double constant) {
  Particles own;
  double energy = 0;
  for (const std::size_t i : rows) {
    for (const std::size_t j : rows.first(own.size())) {
      energy += constant * stars.mass[i] * stars.mass[j] / norm(stars.separation(i, j));
    }
    own.add(stars.mass[i], {}, stars.velocity[i]);
  }
  return energy - kinetic_energy(own, centre_of_mass(own).velocity);
}

/// The binaries, and the outer orbits of the multiples that are small parts of a cluster.
std::vector<Bond> bonds_of(const Diagnostics& measured, const Particles& stars, double constant) {
  constexpr std::size_t most_stars = 8;
  std::vector<std::vector<std::size_t>> rows(stars.size());
  std::vector<double> in_binaries(stars.size());
  std::vector<Bond> bonds;
  for (const Binary& binary : measured.binaries) {
    bonds.push_back({{{binary.first, binary.second}}, binary.binding_energy});
    in_binaries[measured.body_of_star[binary.first]] += binary.binding_energy;
  }
  if (count_massive(stars) <= 2 * most_stars) return bonds;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    if (stars.mass[i] > 0) rows[measured.body_of_star[i]].push_back(i);
  }
  for (std::size_t body = 0; body < rows.size(); ++body) {
    if (rows[body].size() < 3 || rows[body].size() > most_stars) continue;
    Bond& bond = bonds.emplace_back();
    for (const std::size_t i : std::span(rows[body]).subspan(1))
      bond.links.push_back({rows[body][0], i});
    bond.binding_energy = binding_energy_of(rows[body], stars, constant) - in_binaries[body];
  }
  return bonds;
}

/// With each hard binary or multiple as one body, unless nothing would be left.
InternalEnergy cluster_energy(const Diagnostics& measured, const Particles& stars,
                              std::span<const double> potential, const Gravity& gravity) {
  std::vector<Bond> bonds = bonds_of(measured, stars, gravity.constant);
  const auto outside = [&] {
    std::vector<Link> links;
    for (const Bond& bond : bonds) links.insert(links.end(), bond.links.begin(), bond.links.end());
    return energy_outside(links, stars, potential, gravity);
  };
  if (!bonds.empty()) {
    // The scale is K in equilibrium, and unlike K it is a temperature for stars at rest too.
    const double kt =
        2 * outside().scale() / (3.0 * (count_massive(stars) - measured.binaries.size()));
    std::erase_if(bonds, [&](const Bond& bond) { return bond.binding_energy < kt; });
  }
  const InternalEnergy outer = outside();
  if (bonds.empty()) return outer;
  const InternalEnergy whole = energy_outside({}, stars, potential, gravity);
  const double rounding = 1e-14 * whole.binding;
  return outer.binding > rounding ? outer : whole;
}

/// The virial of the galaxy's tide, with each star's part counted as positive.
double tidal_virial(const Particles& stars, const Field& field) {
  if (field.empty()) return 0;
  const auto pull_on = [&](std::size_t i) {
    return field_acceleration(field, stars.origin.position + stars.position[i]);
  };
  Vec3 force;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    if (stars.mass[i] > 0) force += stars.mass[i] * pull_on(i);
  }
  const Vec3 mean_pull = force / total_mass(stars);
  const Vec3 centre = centre_of_mass(stars).position;
  double sum = 0;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    if (stars.mass[i] > 0)
      sum += stars.mass[i] * std::abs(dot(stars.position[i] - centre, pull_on(i) - mean_pull));
  }
  return sum;
}

/// For stars with no energy between them: the median distance from the centre of those not at it.
double typical_distance(const Particles& stars, Vec3 centre) {
  std::vector<Weighted> distances;
  for (const Vec3 position : stars.position) {
    const double distance = norm(position - centre);
    if (distance > 1e-14 * norm(centre)) distances.push_back({distance, 1});
  }
  return distances.empty() ? 1 : weighted_quantile(distances, 0.5);
}

}  // namespace

Scales measure_scales(const Particles& stars, std::span<const double> potential,
                      const Gravity& gravity) {
  return measure_scales(stars, potential, gravity, measure(stars, potential, gravity));
}

Scales measure_scales(const Particles& stars, std::span<const double> potential,
                      const Gravity& gravity, const Diagnostics& measured) {
  const InternalEnergy energy = cluster_energy(measured, stars, potential, gravity);
  const double mass = measured.total_mass > 0 ? measured.total_mass : 1;
  const double gmm = gravity.constant * mass * mass;

  const double depth = henon_depth(energy.kinetic, energy.binding);
  const double length =
      depth > 0 ? gmm / (4 * depth) : typical_distance(stars, measured.centre.position);

  double scale = energy.scale();
  if (central_gm(gravity, stars.origin) > 0) {
    scale += std::abs(measured.external_energy) / 3;
  } else if (scale > 0) {  // Stars that a tide tears apart have little energy of their own.
    scale = std::max(scale, tidal_virial(stars, terms_in(gravity.field, Role::galaxy)) / 30);
  }
  if (scale == 0) {
    scale = kinetic_energy(stars, -stars.origin.velocity) + std::abs(measured.external_energy);
  }
  if (scale == 0) scale = gmm / (4 * length);
  return {{mass, length, gravity.constant}, scale, measured.relaxation_time};
}

}  // namespace kickdrift
