#include <cmath>
#include <numbers>

#include "models/profiles.hpp"

namespace kickdrift {

/// Plummer (1911) sphere, drawn as by Aarseth, Hénon & Wielen (1974), with G = M = a = 1.
std::vector<PhasePoint> draw_points(PlummerModel /*model*/, std::size_t n, Random& random) {
  // The rest lies beyond 122 a, where one star would pull the centre of mass out of the core.
  constexpr double mass_kept = 0.9999;
  const auto speed_density = [](double q) {
    const double depth = 1 - q * q;
    return q * q * depth * depth * depth * std::sqrt(depth);
  };
  std::vector<PhasePoint> points(n);
  for (PhasePoint& point : points) {
    const double enclosed_mass = random.uniform(0, mass_kept);
    const double r = 1 / std::sqrt(std::pow(enclosed_mass, -2.0 / 3) - 1);
    const double escape_speed = std::sqrt(2 / std::sqrt(1 + r * r));
    const double q = random.from_density(speed_density, /*high=*/1, /*ceiling=*/0.1);
    point.position = r * random.direction();
    point.velocity = q * escape_speed * random.direction();
  }
  return points;
}

std::vector<MassShell> shells_of(PlummerModel /*model*/) {
  std::vector<MassShell> shells;
  for (int k = -300; k <= 600; ++k) {
    const double r = std::exp(k / 64.0);
    const double depth = 1 / std::hypot(1, r);
    shells.push_back(
        {r, 0.75 / std::numbers::pi * std::pow(depth, 5), std::pow(r * depth, 3), depth});
  }
  return shells;
}

}  // namespace kickdrift
