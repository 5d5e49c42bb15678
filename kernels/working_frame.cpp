#include "kernels/working_frame.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace kickdrift {
namespace {

/// The power of two that brings `value` near to 1.
double normalising_factor(double value) {
  return std::isnormal(value) ? std::ldexp(1.0, -std::ilogb(value)) : 1;
}

double median_radius(std::span<const Vec3> position) {
  const Vec3 centre = working_centre(position);
  std::vector<double> radii;
  for (const Vec3& each : position) {
    if (each != centre) radii.push_back(norm(each - centre));
  }
  if (radii.empty()) return 0;
  const auto middle = radii.begin() + std::ssize(radii) / 2;
  std::ranges::nth_element(radii, middle);
  return *middle;
}

}  // namespace

Vec3 working_centre(std::span<const Vec3> position) {
  std::array<Vec3, centre_sample_size> sample;
  for (int k = 0; k < centre_sample_size; ++k) {
    sample[k] = position[centre_sample_row(k, static_cast<int>(position.size()))];
  }
  for (int count = centre_sample_size / 3; count > 0; count /= 3) {
    for (int k = 0; k < count; ++k) {
      sample[k] = median(sample[k], sample[k + count], sample[k + 2 * count]);
    }
  }
  return sample[0];
}

WorkingUnits working_units(const Particles& stars, const Gravity& gravity, Law law) {
  WorkingUnits units;
  units.mass = normalising_factor(std::ranges::max(stars.mass));
  units.length = normalising_factor(std::max(median_radius(stars.position), gravity.softening));
  units.softening_squared = std::pow(gravity.softening * units.length, 2);
  const double per_mass = gravity.constant / units.mass;
  units.result = per_mass * units.length * (law == Law::potential ? -1 : units.length);
  return units;
}

WorkingUnits working_units(std::span<const double> mass, double gravitational_constant,
                           double radius) {
  WorkingUnits units{1 / radius, normalising_factor(std::ranges::max(mass))};
  units.result = gravitational_constant / units.mass * units.length * units.length;
  return units;
}

}  // namespace kickdrift
