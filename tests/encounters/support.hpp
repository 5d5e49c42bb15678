#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include "orbits/forest.hpp"
#include "support/nested_run.hpp"

namespace kickdrift::encounters {

using orbits::kepler_drift;

inline constexpr double pi = std::numbers::pi;

/// At apocentre on the x axis, in a plane tilted about that axis.
inline KeplerOrbit ellipse(double gm, double a, double e, double inclination = 0) {
  const double speed = std::sqrt(gm / a * (1 - e) / (1 + e));
  return {gm, {a * (1 + e), 0, 0}, speed * Vec3{0, std::cos(inclination), std::sin(inclination)}};
}

/// Parts the star in `row` into a binary, whose second star takes `share` of its mass. G is 1.
inline void split_star(Particles& stars, std::size_t row, double share, double a, double e,
                       double inclination = 0) {
  const double mass = stars.mass[row];
  stars.position_low.resize(stars.size());
  Body binary = orbits::star_at(stars, row, 1);
  binary.orbits.push_back({.first = binary.row,
                           .second = static_cast<std::uint32_t>(stars.size()),
                           .first_gm = (1 - share) * mass,
                           .second_gm = share * mass,
                           .kepler = ellipse(mass, a, e, inclination)});
  stars.mass[row] = (1 - share) * mass;
  stars.add(share * mass, {}, {});
  stars.position_low.resize(stars.size());
  orbits::unfold(binary, stars);
}

inline Particles one_star(double mass = 1) {
  Particles stars;
  stars.add(mass, {}, {});
  return stars;
}

inline KeplerOrbit orbit_between(const Particles& stars, std::size_t i, std::size_t j) {
  return {stars.mass[i] + stars.mass[j], stars.separation(i, j),
          stars.velocity[j] - stars.velocity[i]};
}

inline Vec3 angular_momentum(const Particles& stars) {
  Vec3 sum;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    sum += stars.mass[i] * cross(stars.position[i], stars.velocity[i]);
  }
  return sum;
}

/// Newton's law and a field, by the classical Runge-Kutta method with a fixed step. It shares no
/// code with the integrator. The origin is taken to be at rest at zero.
inline Particles by_runge_kutta(Particles stars, double duration, int steps,
                                const Field& field = {}) {
  using State = std::vector<Vec3>;
  const std::size_t n = stars.size();
  const auto slope = [&](const State& y) {
    State rate(2 * n);
    for (std::size_t i = 0; i < n; ++i) {
      rate[i] = y[n + i];
      rate[n + i] = field_acceleration(field, y[i]);
      for (std::size_t j = 0; j < n; ++j) {
        const double r = norm(y[j] - y[i]);
        if (j != i) rate[n + i] += stars.mass[j] / (r * r * r) * (y[j] - y[i]);
      }
    }
    return rate;
  };
  const auto plus = [&](State y, double h, const State& rate) {
    for (std::size_t i = 0; i < 2 * n; ++i) y[i] += h * rate[i];
    return y;
  };
  State y = stars.position;
  y.insert(y.end(), stars.velocity.begin(), stars.velocity.end());
  const double h = duration / steps;
  for (int step = 0; step < steps; ++step) {
    const State k1 = slope(y);
    const State k2 = slope(plus(y, h / 2, k1));
    const State k3 = slope(plus(y, h / 2, k2));
    const State k4 = slope(plus(y, h, k3));
    y = plus(plus(plus(plus(y, h / 6, k1), h / 3, k2), h / 3, k3), h / 6, k4);
  }
  stars.position.assign(y.begin(), y.begin() + n);
  stars.velocity.assign(y.begin() + n, y.end());
  stars.position_low.clear();
  return stars;
}

class Dice {
 public:
  double between(double low, double high) { return low + (high - low) * (engine_() * 0x1p-64); }
  Vec3 in_cube(double half) {
    return {between(-half, half), between(-half, half), between(-half, half)};
  }

 private:
  std::mt19937_64 engine_{7};
};

}  // namespace kickdrift::encounters
