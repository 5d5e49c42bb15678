#include "run/default_method.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/averages.hpp"
#include "analysis/tides.hpp"
#include "dynamics/fixed/scheduler.hpp"
#include "dynamics/passages.hpp"

namespace kickdrift {
namespace {

/// The time in which a circular orbit at `position` turns by a radian; infinite with no pull.
double orbital_time(const Field& field, Vec3 position) {
  const double pull = norm(field_acceleration(field, position));
  return pull > 0 ? std::sqrt(norm(position) / pull) : HUGE_VAL;
}

PhasePoint centre_in_galaxy(const Particles& stars) {
  const PhasePoint centre = centre_of_mass(stars);
  return {stars.origin.position + centre.position, stars.origin.velocity + centre.velocity};
}

double median_orbital_time(const Particles& stars, const Field& field) {
  if (field.empty()) return HUGE_VAL;
  std::vector<Weighted> times;
  for (const Vec3 position : stars.position) {
    times.push_back({orbital_time(field, stars.origin.position + position), 1});
  }
  return weighted_quantile(times, 0.5);
}

/// The largest change of a free point's energy per unit mass in `steps` steps.
double orbit_error(const PhasePoint& start, const Field& field, const Recipe& recipe, double dt,
                   int steps) {
  Particles point{.origin = start};
  point.add(0, {}, {});
  const auto energy = [&] {
    return norm_squared(point.origin.velocity) / 2 + field_potential(field, point.origin.position);
  };
  const double first = energy();
  const auto backend = make_backend({}, point, {.field = field});
  Scheduler scheduler(*backend, recipe);
  double largest = 0;
  for (int step = 0; step < steps; ++step) {
    scheduler.step(dt);
    backend->download(point);
    largest = std::max(largest, std::abs(energy() - first));
  }
  return largest;
}

}  // namespace

double default_fixed_step(const InitialState& state) {
  const HenonUnits& henon = state.units.henon;
  const Gravity& gravity = state.settings.gravity;
  // In a unit-free run the step is a power of two itself, so that round times fall on steps.
  const double unit =
      state.units.run.physical ? henon.time() : std::exp2(std::round(std::log2(henon.time())));

  double longest = 1.0 / 1024;
  if (gravity.softening > 0) {
    // A star crosses the softening length, or circles the heaviest one inside it, in many steps.
    const double softening = gravity.softening / henon.length;
    const double heaviest = std::ranges::max(state.stars.mass) / henon.mass;
    longest = std::min(softening / 4, std::sqrt(std::pow(softening, 3) / heaviest) / 8);
    longest = std::clamp(longest, 1.0 / 16384, 1.0 / 128);
  }
  longest = std::min(
      longest, median_orbital_time(state.stars, terms_in(gravity.field, Role::galaxy)) / unit / 32);
  return std::ldexp(unit, std::ilogb(longest));
}

double step_for_changing_field(const InitialState& state, double dt) {
  constexpr double steps_per_radian = 32;
  const Gravity& gravity = state.settings.gravity;
  double shortest = gravity.history.shortest_time();
  const Vec3 typical{state.measurement.diagnostics.bound_half_mass_radius, 0, 0};
  if (const double pull = norm(acceleration_by(Role::gas, gravity.field, {}, typical)); pull > 0) {
    shortest = std::min(shortest, std::sqrt(typical.x / pull));
  }
  const double passing = step_for_passages(gravity, centre_in_galaxy(state.stars));
  while (dt > std::min(shortest / steps_per_radian, passing)) dt /= 2;
  return dt;
}

double step_for_orbit(const InitialState& state, const Recipe& recipe, double dt) {
  constexpr double allowed = 1e-3;
  constexpr int most_halvings = 12;
  constexpr double radians = 6;  // Any orbit passes its pericentre.
  constexpr double most_steps = 4096;
  const Field field = terms_in(state.settings.gravity.field, Role::galaxy);
  const PhasePoint start = centre_in_galaxy(state.stars);
  const double duration = radians * orbital_time(field, start.position);
  if (!std::isfinite(duration)) return dt;

  // A short step's error follows from a longer one's by the integrator's order.
  const double trial = std::max(dt, duration / most_steps);
  double error = state.measurement.diagnostics.total_mass / state.measurement.scales.energy_scale *
                 orbit_error(start, field, recipe, trial, std::ceil(duration / trial)) *
                 std::pow(dt / trial, recipe.order);
  for (int halvings = 0; halvings < most_halvings && error > allowed; ++halvings) {
    dt /= 2;
    error = std::ldexp(error, -recipe.order);
  }
  return dt;
}

}  // namespace kickdrift
