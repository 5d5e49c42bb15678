#include "analysis/energy.hpp"

#include <cmath>
#include <numeric>

#include "analysis/neighbours.hpp"
#include "core/parallel.hpp"

namespace kickdrift {
namespace {

double inverse_distance(Vec3 separation, double softening) {
  return 1 / std::sqrt(norm_squared(separation) + softening * softening);
}

double summed_potential(const Particles& stars, const Gravity& gravity, std::size_t i) {
  long double sum = 0;
  for (std::size_t j = 0; j < stars.size(); ++j) {
    if (j == i || stars.mass[j] == 0) continue;
    sum -= stars.mass[j] * inverse_distance(stars.separation(i, j), gravity.softening);
  }
  return gravity.constant * static_cast<double>(sum);
}

/// What a sum that sees no `position_low` misses of star j's potential at star i, over G.
double rounding_error(const Particles& stars, const Gravity& gravity, std::size_t i,
                      std::size_t j) {
  const Vec3 rounded = stars.position[j] - stars.position[i];
  return stars.mass[j] * (inverse_distance(rounded, gravity.softening) -
                          inverse_distance(stars.separation(i, j), gravity.softening));
}

/// A pair that rounding has put at one point leaves nothing to correct.
double corrected(const Particles& stars, const Gravity& gravity, std::size_t i, double potential,
                 double correction) {
  return std::isfinite(correction) ? potential + gravity.constant * correction
                                   : summed_potential(stars, gravity, i);
}

}  // namespace

double kinetic_energy(const Particles& stars) { return kinetic_energy(stars, Vec3{}); }

double kinetic_energy(const Particles& stars, Vec3 frame_velocity) {
  long double sum = 0;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    sum += stars.mass[i] * norm_squared(stars.velocity[i] - frame_velocity);
  }
  return static_cast<double>(sum / 2);
}

double potential_energy(const Particles& stars, std::span<const double> potential) {
  long double sum = 0;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    if (stars.mass[i] > 0) sum += stars.mass[i] * potential[i];
  }
  return static_cast<double>(sum / 2);
}

double external_energy(const Particles& stars, const Field& field) {
  if (field.empty()) return 0;
  std::vector<double> energies(stars.size());
  for_each_index(stars.size(), /*grain=*/512, [&](std::size_t i) {
    if (stars.mass[i] == 0) return;
    energies[i] = stars.mass[i] * field_potential(field, stars.origin.position, stars.position[i]);
  });
  return static_cast<double>(std::accumulate(energies.begin(), energies.end(), 0.0L));
}

Energy total_energy(const Particles& stars, std::span<const double> potential, const Field& field) {
  const double kinetic = kinetic_energy(stars, -stars.origin.velocity);
  const double mutual = potential_energy(stars, potential);
  const double external = external_energy(stars, field);
  return {mutual, external, kinetic + mutual + external, kinetic - mutual + std::abs(external)};
}

void refine_potentials(const Particles& stars, const Gravity& gravity,
                       std::span<double> potential) {
  if (stars.position_low.empty()) return;
  const Neighbours neighbours(stars);
  for_each_index(stars.size(), /*grain=*/1024, [&](std::size_t i) {
    double correction = 0;
    for (const std::size_t j : neighbours.of(i)) correction += rounding_error(stars, gravity, i, j);
    potential[i] = corrected(stars, gravity, i, potential[i], correction);
  });
}

void refine_potentials(const Particles& stars, std::span<const RowPair> close,
                       const Gravity& gravity, std::span<double> potential) {
  std::vector<double> correction(stars.size());
  for (const auto [i, j] : close) {
    correction[i] += rounding_error(stars, gravity, i, j);
    correction[j] += rounding_error(stars, gravity, j, i);
  }
  for (std::size_t i = 0; i < stars.size(); ++i) {
    potential[i] = corrected(stars, gravity, i, potential[i], correction[i]);
  }
}

}  // namespace kickdrift
