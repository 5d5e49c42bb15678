#include "dynamics/encounters/defaults.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kickdrift/error.hpp"

// Bare numbers here are in Hénon's units.
namespace kickdrift {
namespace {

/// So few stars are left whole to the few-body solver, by a split radius that holds them all.
constexpr std::size_t handful = 16;
constexpr double handful_radius = 1e4;
constexpr double handful_dt = 1.0 / 8;
constexpr double handful_tolerance = 1e-11;

constexpr double cluster_tolerance = 1e-6;

/// The split radius over the step, at the default tolerance.
constexpr double steps_per_radius = 16;

/// Steps in which an orbit in the external field turns by a radian, at the default tolerance.
constexpr double steps_per_radian = 16;

/// The sums cost N^2 / h in all, and the groups N^2 h^2, so the best radius hardly depends on N
/// until a step's fixed costs take over. The GPU's figures are modelled.
double cheapest_radius(double n, bool on_gpu) {
  return std::cbrt(on_gpu ? 2e-6 + 100 / (n * n) : 1.3e-4 + 0.1 / n);
}

/// The greatest rate, in radians, at which the field turns any star's orbit or pull.
double field_frequency(const Particles& stars, const Field& field, double length) {
  double greatest = 0;
  for (std::size_t i = 0; i < stars.size() && !field.empty(); ++i) {
    const Vec3 position = stars.origin.position + stars.position[i];
    const Vec3 pull = field_acceleration(field, position);
    const double step = 1e-4 * std::max(norm(position), length);
    for (const Vec3 axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
      const Vec3 change = field_acceleration(field, position + step * axis) - pull;
      greatest = std::max(greatest, norm(change) / step);
    }
  }
  return std::sqrt(greatest);
}

/// The nearest number with three significant bits, so that round times fall on steps.
double tidy(double value) {
  const int exponent = std::ilogb(value) - 2;
  return std::ldexp(std::round(std::ldexp(value, -exponent)), exponent);
}

double power_of_two_under(double value) { return std::ldexp(1.0, std::ilogb(value)); }

}  // namespace

NestedSettings nested_defaults(const Particles& stars, const Gravity& gravity,
                               const HenonUnits& henon, bool on_gpu, std::optional<double> dt,
                               std::optional<double> split_radius,
                               std::optional<double> tolerance) {
  const bool is_handful = stars.size() <= handful;
  if (!tolerance) tolerance = is_handful ? handful_tolerance : cluster_tolerance;
  const double refinement = std::clamp(std::pow(cluster_tolerance / *tolerance, 0.25), 0.25, 32.0);
  const double time_unit = tidy(henon.time());

  double radius = is_handful ? handful_radius : cheapest_radius(stars.size(), on_gpu);
  if (split_radius) {
    radius = *split_radius / henon.length;
  } else if (!is_handful) {
    // The nearest radius that makes the most of a step that is a power of two.
    radius = steps_per_radius * power_of_two_under(std::sqrt(2.0) * radius / steps_per_radius);
  }

  if (!dt) {
    const double widest = is_handful ? radius : std::min(radius, 0.2);
    double longest = std::min(1.001 * widest / (steps_per_radius * refinement), handful_dt);
    const double frequency = field_frequency(stars, gravity.field, henon.length) * time_unit;
    if (std::isnormal(frequency)) {
      longest = std::min(longest, 1 / (steps_per_radian * refinement * frequency));
    }
    dt = power_of_two_under(longest) * time_unit;
  }
  return {*dt, split_radius.value_or(radius * henon.length), *tolerance};
}

namespace encounters {

Splitting top_splitting(const NestedSettings& settings, double direction, const HenonUnits& henon,
                        double energy_scale) {
  const double g = henon.gravitational_constant;
  const double light_mass = 0.03 * henon.mass * settings.split_radius / henon.length;
  return {.radii = {settings.split_radius / 2, g * light_mass},
          .dt = direction * settings.dt,
          .speed = henon.velocity(),
          .accuracy = {settings.tolerance, g * energy_scale}};
}

std::uint64_t steps_per_interval(const NestedSettings& settings, const HenonUnits& henon) {
  return static_cast<std::uint64_t>(
      std::clamp(std::round(tidy(henon.time()) / 8 / settings.dt), 1.0, 64.0));
}

void refuse_crowding(const Particles& stars, const RadiusRule& radii,
                     double gravitational_constant) {
  constexpr double most_pairs = 1e8;
  constexpr std::size_t sample_size = 64;
  const std::size_t n = stars.size();
  if (0.5 * n * n < most_pairs) return;
  double neighbours = 0;
  for (std::size_t k = 0; k < sample_size; ++k) {
    const std::size_t i = k * n / sample_size;
    const double reach = radii.least + radii.of(gravitational_constant * stars.mass[i]);
    for (std::size_t j = 0; j < n; ++j) {
      const bool interact = stars.mass[i] > 0 || stars.mass[j] > 0;
      neighbours += interact && norm_squared(stars.separation(i, j)) < reach * reach;
    }
  }
  const double pairs = neighbours / sample_size * n / 2;
  if (pairs < most_pairs) return;
  throw InputError(fmt::format(
      "run.split_radius is {:g}, which puts about {:.0e} pairs of stars within it, but at most "
      "{:.0e} can be followed. Set a smaller one",
      2 * radii.least, pairs, most_pairs));
}

}  // namespace encounters
}  // namespace kickdrift
