#include "models/binary_orbits.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/constants.hpp"
#include "core/two_sum.hpp"
#include "models/periods.hpp"

namespace kickdrift {
namespace {

/// In a physical run's unit of time, over 2 pi.
constexpr double day =
    86400 / constants::myr_in_s / constants::time_unit_in_myr / (2 * std::numbers::pi);

double log_uniform_axis(const BinaryPopulation& population, double henon_length, double widest,
                        Random& random) {
  const auto in_run_units = [&](ModelLength length) {
    return length.in_henon_units ? length.value * henon_length : length.value;
  };
  const double min = in_run_units(population.min_semi_major_axis);
  const double max = std::min(in_run_units(population.max_semi_major_axis), widest);
  return max < min ? NAN : min * std::pow(max / min, random.uniform());
}

/// Of two bodies, of which the first holds the system's `primary`.
Elements draw_between(const BinaryPopulation& population, double primary, double first,
                      double second, const BinarySetting& setting, Random& random) {
  const double g = setting.gravitational_constant;
  const double least_energy = population.min_hardness * setting.kt;
  const double widest = least_energy > 0 ? g * first * second / (2 * least_energy) : HUGE_VAL;
  double a = 0;
  if (population.periods) {
    const double gm = g * (first + second);
    const Periods law = law_for(population, primary);
    const double period = draw_period(law, std::sqrt(std::pow(widest, 3) / gm) / day, random);
    if (std::isnan(period)) return {NAN, 0};
    a = std::cbrt(gm * std::pow(period * day, 2));
    if (population.eccentricities == Eccentricities::observed) {
      return {a, draw_eccentricity(law, period, random)};
    }
  } else {
    a = log_uniform_axis(population, setting.henon_length, widest, random);
  }
  return {a,
          population.eccentricities == Eccentricities::thermal ? std::sqrt(random.uniform()) : 0};
}

/// Mardling & Aarseth (2001), for coplanar orbits, which are the least stable. `ratio` is the third
/// star's mass over the binary's.
bool is_stable(const TripleElements& triple, double ratio) {
  const double e = triple.outer.eccentricity;
  return triple.outer.semi_major_axis * (1 - e) / triple.inner.semi_major_axis >
         2.8 * std::pow((1 + ratio) * (1 + e) / std::sqrt(1 - e), 0.4);
}

}  // namespace

Elements draw_elements(const BinaryPopulation& population, double primary, double secondary,
                       const BinarySetting& setting, Random& random) {
  return draw_between(population, primary, primary, secondary, setting, random);
}

std::optional<TripleElements> draw_triple(const BinaryPopulation& population, double primary,
                                          double secondary, double third,
                                          const BinarySetting& setting, Random& random) {
  constexpr int most_tries = 10000;
  const double binary = primary + secondary;
  for (int tries = 0; tries < most_tries; ++tries) {
    const TripleElements triple{draw_elements(population, primary, secondary, setting, random),
                                draw_between(population, primary, binary, third, setting, random)};
    if (is_stable(triple, third / binary)) return triple;
  }
  return std::nullopt;
}

PhasePoint draw_orbit(const Elements& elements, double gm, Random& random) {
  const double a = elements.semi_major_axis;
  const double e = elements.eccentricity;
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

void add_member(Particles& stars, double mass, PhasePoint centre, double share, PhasePoint orbit) {
  const ExactSum position = two_sum(centre.position, share * orbit.position);
  stars.add(mass, position.rounded, centre.velocity + share * orbit.velocity);
  stars.position_low.push_back(position.lost);
}

}  // namespace kickdrift
