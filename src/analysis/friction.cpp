#include "analysis/friction.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kickdrift {
namespace {

/// The square of the isotropic dispersion, from the Jeans equation of a sphere. A flattened galaxy
/// is taken half-way between its plane and its pole, as galpy does.
double dispersion_squared(const Field& field, double radius) {
  const Vec3 outward = Vec3{1, 0, 1} / std::numbers::sqrt2;
  const double density = source_density(field, radius * outward);
  if (density == 0) return 0;

  // Simpson's rule in s, where r = radius / s^3. The integrand vanishes at s = 0.
  constexpr int points = 32;
  double pressure = 0;
  for (int k = 1; k <= points; ++k) {
    const double s = k / double{points};
    const double r = radius / (s * s * s);
    const double weight = k == points ? 1 : 2 + 2 * (k % 2);
    pressure -= weight / points * r / s * source_density(field, r * outward) *
                dot(acceleration_by(Role::galaxy, field, r * outward), outward);
  }
  return pressure / density;
}

}  // namespace

double source_density(const Field& field, Vec3 position) {
  const double r = norm(position);
  if (r == 0) return 0;
  const double step = 2e-5 * r;
  double sum = 0;
  for (const Vec3 axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
    sum -= dot(acceleration_by(Role::galaxy, field, position + step * axis) -
                   acceleration_by(Role::galaxy, field, position - step * axis),
               axis);
  }
  const double density = sum / (2 * step);
  const double noise = 1e-8 * norm(acceleration_by(Role::galaxy, field, position)) / r;
  return density > noise ? density : 0;
}

Vec3 friction(const Field& field, const Satellite& satellite, const PhasePoint& point) {
  const double speed = norm(point.velocity);
  const double density = source_density(field, point.position);
  if (speed == 0 || density == 0 || satellite.gm == 0) return {};
  const double r = norm(point.position);
  const double x = std::min(speed / std::sqrt(2 * dispersion_squared(field, r)), 100.0);
  const double slower = std::erf(x) - 2 * x * std::exp(-x * x) * std::numbers::inv_sqrtpi;
  const double lambda = r / std::max(satellite.half_mass_radius, satellite.gm / (speed * speed));
  const double coulomb = std::log1p(lambda * lambda) / 2;
  return (-satellite.gm * density * coulomb * slower / (speed * speed * speed)) * point.velocity;
}

}  // namespace kickdrift
