#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "analysis/energy.hpp"
#include "analysis/scales.hpp"
#include "dynamics/driver.hpp"
#include "dynamics/ladder/nested.hpp"
#include "dynamics/ladder/tuner.hpp"
#include "support/backends.hpp"

namespace kickdrift {

/// The conserved total by a plain sum, with every digit of the separations.
inline double exact_energy(const Particles& stars, const Gravity& gravity = {}) {
  long double sum = 0;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    if (stars.mass[i] == 0) continue;
    double per_mass = norm_squared(stars.origin.velocity + stars.velocity[i]) / 2 +
                      field_potential(gravity.field, stars.origin.position + stars.position[i]);
    for (std::size_t j = 0; j < i; ++j) {
      per_mass -= gravity.constant * stars.mass[j] / norm(stars.separation(i, j));
    }
    sum += stars.mass[i] * per_mass;
  }
  return static_cast<double>(sum);
}

/// What a scenario may set.
struct NestedOptions {
  double end = 1;
  int outputs = 8;
  std::optional<double> dt;
  std::optional<double> split_radius;
  std::optional<double> tolerance;
  Gravity gravity{.precision = Precision::fp32};
};

/// The nested integrator, set up as the command line does it.
class NestedRun {
 public:
  NestedRun(const BackendUnderTest& where, const Particles& stars, const NestedOptions& options)
      : gravity(options.gravity) {
    backend = where.make(stars, gravity);
    std::vector<double> potential = backend->potentials();
    refine_potentials(stars, gravity, potential);
    scales = measure_scales(stars, potential, gravity);
    // The CPU's defaults everywhere, so that one bound serves all back ends.
    freedom = {.of_step = !options.dt, .of_radius = !options.split_radius};
    settings = {options.dt.value_or(0), options.split_radius.value_or(0),
                options.tolerance.value_or(ladder::default_tolerance(stars))};
    const ladder::FirstRung first = ladder::first_rung(
        stars, potential, measure(stars, potential, gravity), gravity, stepping());
    settings.dt = first.dt;
    settings.split_radius = first.split_radius;
    const double every = std::abs(options.end) / options.outputs;
    timeline = {0, options.end, settings.dt, every, every};
    method = std::make_unique<ladder::Nested>(*backend, stepping());
    driver.emplace(DriverParts{*method, gravity, stepping(), timeline, {}}, stars);
  }

  Stepping stepping() const {
    return {.dt = timeline.direction() * settings.dt,
            .split_radius = settings.split_radius,
            .tolerance = settings.tolerance,
            .energy_scale = scales.energy_scale,
            .henon = scales.henon,
            .freedom = freedom};
  }

  /// The stars at every output, the start included.
  std::vector<Particles> outputs() {
    std::vector<Particles> all;
    for (std::optional next = timeline.first(); next; next = timeline.after(next->time)) {
      constexpr auto unlimited = std::numeric_limits<std::uint64_t>::max();
      all.push_back(driver->advance(*next, unlimited).value().stars);
    }
    return all;
  }

  double largest_energy_error(const std::vector<Particles>& history) const {
    const double first = exact_energy(history.front(), gravity);
    double largest = 0;
    for (const Particles& stars : history) {
      const double error = std::abs(exact_energy(stars, gravity) - first);
      if (!(error <= largest)) largest = error;
    }
    return largest / scales.energy_scale;
  }

  Gravity gravity;
  Scales scales;
  Freedom freedom;
  struct {
    double dt = 0;
    double split_radius = 0;
    double tolerance = 0;
  } settings;  ///< As given, or as chosen at the start.
  Timeline timeline;
  std::unique_ptr<Backend> backend;
  std::unique_ptr<Method> method;
  std::optional<Driver> driver;
};

}  // namespace kickdrift
