#include "analysis/binaries.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/parallel.hpp"

namespace kickdrift {
namespace {

/// The largest tide at apocentre, over the pair's own pull, that leaves it a binary. Without such a
/// limit, neighbours that happen to move together would count.
constexpr double largest_perturbation = 0.1;

double softened_distance(const Particles& stars, std::size_t i, std::size_t j, double softening) {
  return std::sqrt(norm_squared(stars.separation(i, j)) + softening * softening);
}

double binding_energy(const Particles& stars, std::size_t i, std::size_t j,
                      const Gravity& gravity) {
  const double speed_squared = norm_squared(stars.velocity[j] - stars.velocity[i]);
  return stars.mass[i] * stars.mass[j] *
         (gravity.constant / softened_distance(stars, i, j, gravity.softening) -
          speed_squared / (2 * (stars.mass[i] + stars.mass[j])));
}

/// The neighbour to which star `i` is most tightly bound, or else `i` itself.
std::uint32_t partner_of(const Particles& stars, const Neighbours& neighbours, std::uint32_t i,
                         const Gravity& gravity) {
  std::uint32_t partner = i;
  double tightest = 0;
  for (const std::uint32_t j : neighbours.of(i)) {
    const double energy = binding_energy(stars, i, j, gravity);
    if (energy > tightest) {
      tightest = energy;
      partner = j;
    }
  }
  return partner;
}

Binary orbit_of(const Particles& stars, std::size_t i, std::size_t j, const Gravity& gravity) {
  const Vec3 r = stars.separation(i, j);
  const Vec3 v = stars.velocity[j] - stars.velocity[i];
  const double gm = gravity.constant * (stars.mass[i] + stars.mass[j]);
  const double energy = binding_energy(stars, i, j, gravity);
  const Vec3 eccentricity = cross(v, cross(r, v)) / gm - r / norm(r);
  return {i, j, gravity.constant * stars.mass[i] * stars.mass[j] / (2 * energy),
          std::min(norm(eccentricity), 1.0), energy};
}

/// The tide at apocentre over the pair's own pull, from the neighbours of its heavier star.
double perturbation(const Particles& stars, const Neighbours& neighbours, const Binary& binary) {
  const std::size_t i = binary.first;
  const std::size_t j = binary.second;
  const double mass = stars.mass[i] + stars.mass[j];
  const Vec3 to_centre = (stars.mass[j] / mass) * stars.separation(i, j);
  const double apocentre = binary.semi_major_axis * (1 + binary.eccentricity);
  double sum = 0;
  for (const std::size_t k : neighbours.of(stars.mass[i] >= stars.mass[j] ? i : j)) {
    if (k == i || k == j) continue;
    const double ratio = apocentre / norm(stars.separation(i, k) - to_centre);
    sum += 2 * stars.mass[k] / mass * ratio * ratio * ratio;
  }
  return sum;
}

}  // namespace

std::vector<Binary> find_binaries(const Particles& stars, const Neighbours& neighbours,
                                  const Gravity& gravity) {
  std::vector<std::uint32_t> partner(stars.size());
  for_each_index(stars.size(), /*grain=*/1024,
                 [&](std::size_t i) { partner[i] = partner_of(stars, neighbours, i, gravity); });

  std::vector<Binary> binaries;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const std::size_t j = partner[i];
    if (j <= i || partner[j] != i) continue;
    if (norm(stars.separation(i, j)) <= gravity.softening) continue;
    const Binary binary = orbit_of(stars, i, j, gravity);
    if (perturbation(stars, neighbours, binary) < largest_perturbation) binaries.push_back(binary);
  }
  return binaries;
}

Systems merge_binaries(const Particles& stars, std::span<const double> potential,
                       std::span<const Binary> binaries, const Gravity& gravity) {
  std::vector<std::optional<std::uint32_t>> earlier_partner(stars.size());
  for (const Binary& binary : binaries) earlier_partner[binary.second] = binary.first;

  Systems systems;
  Particles& bodies = systems.bodies;
  for (std::size_t j = 0; j < stars.size(); ++j) {
    if (!earlier_partner[j]) {
      systems.body_of_star.push_back(bodies.size());
      bodies.add(stars.mass[j], stars.position[j], stars.velocity[j]);
      systems.potential.push_back(potential[j]);
      continue;
    }
    const std::size_t i = *earlier_partner[j];
    const std::uint32_t body = systems.body_of_star[i];
    const double share = stars.mass[j] / (stars.mass[i] + stars.mass[j]);
    const double pull = gravity.constant / softened_distance(stars, i, j, gravity.softening);
    systems.body_of_star.push_back(body);
    bodies.mass[body] += stars.mass[j];
    bodies.position[body] += share * stars.separation(i, j);
    bodies.velocity[body] += share * (stars.velocity[j] - stars.velocity[i]);
    systems.potential[body] = (1 - share) * (potential[i] + pull * stars.mass[j]) +
                              share * (potential[j] + pull * stars.mass[i]);
  }
  return systems;
}

std::size_t count_massive(const Particles& stars) {
  return std::ranges::count_if(stars.mass, [](double mass) { return mass > 0; });
}

}  // namespace kickdrift
