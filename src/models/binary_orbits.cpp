#include "models/binary_orbits.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <set>

namespace kickdrift {
namespace {

constexpr double smallest_mass_ratio = 0.1;

/// The heaviest star that is still single draws a mass ratio, and takes the single star nearest to
/// it. No mass is changed, so the mass function stays whole (Oh, Kroupa & Pflamm-Altenburg 2015).
void pair_by_ratio(std::span<double> masses, Random& random) {
  std::ranges::sort(masses);
  std::multiset<double> single(masses.begin(), masses.end());
  for (std::size_t i = 0; i < masses.size(); i += 2) {
    const double primary = single.extract(std::prev(single.end())).value();
    const double lightest = std::max(smallest_mass_ratio * primary, *single.begin());
    const double wanted = random.uniform(lightest, primary);
    auto nearest = single.lower_bound(wanted);
    if (nearest == single.end() ||
        (nearest != single.begin() && wanted - *std::prev(nearest) < *nearest - wanted)) {
      --nearest;
    }
    masses[i] = primary;
    masses[i + 1] = single.extract(nearest).value();
  }
}

double draw_semi_major_axis(const BinaryPopulation& population, double henon_length,
                            Random& random) {
  const auto in_run_units = [&](ModelLength length) {
    return length.in_henon_units ? length.value * henon_length : length.value;
  };
  const double min = in_run_units(population.min_semi_major_axis);
  const double max = in_run_units(population.max_semi_major_axis);
  return min * std::pow(max / min, random.uniform());
}

}  // namespace

std::size_t count_binaries(std::size_t n, double fraction) {
  const auto nearest = static_cast<std::size_t>(std::llround(fraction * n / (1 + fraction)));
  return std::min(nearest, n / 2);
}

void pair_masses(std::span<double> masses, Pairing pairing, Random& random) {
  if (pairing == Pairing::uniform_ratio) pair_by_ratio(masses, random);
  if (pairing == Pairing::equal) std::ranges::sort(masses, std::greater());
  for (std::size_t i = 0; i < masses.size(); i += 2) {
    if (masses[i] < masses[i + 1]) std::swap(masses[i], masses[i + 1]);
  }
}

PhasePoint draw_orbit(const BinaryPopulation& population, double gm, double henon_length,
                      Random& random) {
  const double a = draw_semi_major_axis(population, henon_length, random);
  const double e =
      population.eccentricities == Eccentricities::thermal ? std::sqrt(random.uniform()) : 0;
  // By Kepler's equation, the time spent at an eccentric anomaly is proportional to the radius.
  const auto radius_over_a = [&](double anomaly) { return 1 - e * std::cos(anomaly); };
  const double anomaly = random.from_density(radius_over_a, 2 * std::numbers::pi, 1 + e);

  const Vec3 to_pericentre = random.direction();
  const Vec3 across = cross(to_pericentre, random.direction());
  const Vec3 minor_axis = (std::sqrt(1 - e * e) / norm(across)) * across;
  const double speed = std::sqrt(gm / a) / radius_over_a(anomaly);
  return {a * ((std::cos(anomaly) - e) * to_pericentre + std::sin(anomaly) * minor_axis),
          speed * (std::cos(anomaly) * minor_axis - std::sin(anomaly) * to_pericentre)};
}

}  // namespace kickdrift
