#include "analysis/tides.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "analysis/averages.hpp"
#include "analysis/energy.hpp"

namespace kickdrift {
namespace {

/// Seen from the field's centre, the bodies' mean direction is short if they lie all around. For a
/// Plummer sphere it reaches this length when the sphere is about two half-mass radii away.
constexpr double longest_mean_direction = 0.75;

bool surround_the_centre(const Particles& bodies, Vec3 origin) {
  Vec3 sum;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Vec3 position = origin + bodies.position[i];
    if (bodies.mass[i] > 0 && position != Vec3{}) sum += position / norm(position);
  }
  return norm(sum) < longest_mean_direction * static_cast<double>(count_massive(bodies));
}

/// King's formula, for a `pull` that is a function of the position from its source's centre.
template <class Pull>
double radial_tide(const Pull& pull, Vec3 position) {
  const double r = norm(position);
  if (r == 0) return 0;
  const auto outward_pull = [&](double scale) { return dot(pull(scale * position), position) / r; };
  constexpr double step = 1e-5;  // Leaves errors of 1e-10 from both truncation and rounding.
  const double stretch = (outward_pull(1 + step) - outward_pull(1 - step)) / (2 * step * r);
  const double omega_squared = -outward_pull(1) / r;
  // In a uniform sphere the two cancel, and what is left is rounding.
  const double strength = omega_squared + stretch;
  return strength > 1e-8 * omega_squared ? strength : 0;
}

/// Zero if it only compresses.
double tensor_strength(const Field& field) {
  SymmetricTensor sum;
  for (const FieldTerm& term : field) {
    if (const auto* tide = std::get_if<LinearTide>(&term.shape)) {
      sum = {sum.diagonal + tide->tensor.diagonal, sum.across + tide->tensor.across};
    }
  }
  // The trigonometric solution of the characteristic cubic.
  const double mean = dot(sum.diagonal, {1, 1, 1}) / 3;
  sum.diagonal -= {mean, mean, mean};
  const double spread = std::sqrt((norm_squared(sum.diagonal) + 2 * norm_squared(sum.across)) / 6);
  if (spread == 0) return std::max(mean, 0.0);
  const auto column = [&](Vec3 axis) { return sum.times(axis) / spread; };
  const double determinant = dot(column({1, 0, 0}), cross(column({0, 1, 0}), column({0, 0, 1})));
  return std::max(
      mean + 2 * spread * std::cos(std::acos(std::clamp(determinant / 2, -1.0, 1.0)) / 3), 0.0);
}

double potential_at_infinity(const FieldTerm& term) {
  if (const auto* table = std::get_if<PotentialTable>(&term.shape)) {
    return term.pose.share * table->far_potential;
  }
  const bool is_endless = std::holds_alternative<Harmonic>(term.shape) ||
                          std::holds_alternative<Logarithmic>(term.shape);
  return is_endless ? std::numeric_limits<double>::infinity() : 0;
}

/// Of a body's terms, which share one path. One that only passes sets no lasting limit.
double host_strength(std::span<const FieldTerm> terms, const PhasePoint& origin, Vec3 offset) {
  const Pose& pose = terms.front().pose;
  double depth = 0;
  for (const FieldTerm& term : terms) {
    depth += potential_at_infinity(term) - term_value(term, origin.position, {}).potential;
  }
  if (!(norm_squared(origin.velocity - pose.velocity) < 2 * depth)) return 0;
  return radial_tide([&](Vec3 place) { return field_acceleration(terms, pose.centre, place); },
                     origin.position + offset - pose.centre);
}

}  // namespace

double tidal_strength(const Field& field, Vec3 position) {
  return radial_tide([&](Vec3 place) { return acceleration_by(Role::galaxy, field, place); },
                     position);
}

double added_strength(const Field& field, const PhasePoint& origin, Vec3 offset) {
  double sum = tensor_strength(field);
  Field host;
  for (const FieldTerm& term : field) {
    if (term.role != Role::body) continue;
    if (!host.empty() && host.front().pose.centre != term.pose.centre) {
      sum += host_strength(std::exchange(host, {}), origin, offset);
    }
    host.push_back(term);
  }
  return host.empty() ? sum : sum + host_strength(host, origin, offset);
}

double gas_gm(const Field& field) {
  double sum = 0;
  for (const FieldTerm& term : field) {
    if (term.role == Role::gas) sum += term.pose.share * std::get<Plummer>(term.shape).gm;
  }
  return sum;
}

double jacobi_radius(double gm, double strength) {
  return strength > 0 ? std::cbrt(gm / strength) : std::numeric_limits<double>::quiet_NaN();
}

bool is_confining(const Bodies& bodies, const Core& core, PhasePoint origin,
                  const Gravity& gravity) {
  const Field field = terms_in(gravity.field, Role::galaxy);
  if (field.empty()) return false;
  const double mass = total_mass(bodies.points);

  // Tails that wrap around a galaxy surround its centre too, but their frame is on a fast orbit.
  const double orbital_speed_squared =
      norm_squared(origin.velocity) -
      dot(origin.position, field_acceleration(field, origin.position));
  const double depth = std::abs(2 * potential_energy(bodies.points, bodies.potential) / mass);
  if (orbital_speed_squared > depth) return false;

  const Vec3 centre = origin.position + core.centre.position;
  const double tidal_radius = jacobi_radius(gravity.constant * mass, tidal_strength(field, centre));
  const bool is_apart = norm(centre) > core.reach && norm(centre) > tidal_radius;
  return !is_apart && surround_the_centre(bodies.points, origin.position);
}

double potential_at_infinity(const Field& field) {
  double sum = 0;
  for (const FieldTerm& term : field) sum += potential_at_infinity(term);
  return sum;
}

}  // namespace kickdrift
