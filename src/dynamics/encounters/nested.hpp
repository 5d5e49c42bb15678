#pragma once

#include <memory>
#include <optional>

#include "core/backend.hpp"
#include "core/henon_units.hpp"
#include "dynamics/stepper.hpp"

// The `nested` integrator, for stars with no softening. docs/encounters.md has the method.
namespace kickdrift {

/// In the run's units.
struct NestedSettings {
  double dt = 0;  ///< Positive in either direction.
  double split_radius = 0;
  double tolerance = 0;  ///< The energy error allowed between two checks, over the energy scale.
};

/// Fills in what the user left out.
NestedSettings nested_defaults(const Particles& stars, const Gravity& gravity,
                               const HenonUnits& henon, bool on_gpu, std::optional<double> dt,
                               std::optional<double> split_radius, std::optional<double> tolerance);

/// Wall-clock seconds since the stepper was made.
struct NestedTimes {
  double sums = 0;    ///< In the back end's sums of forces and potentials,
  double search = 0;  ///< in its neighbour search,
  double groups = 0;  ///< and in all the rest, which is the host's work on groups.
};

/// `backend` holds `stars`, and its gravity has the split radius of `settings`. `direction` is 1 or
/// -1. If `times` is given it is kept up to date, at the price of waiting for a GPU after each sum.
std::unique_ptr<Stepper> make_nested_stepper(Backend& backend, const Particles& stars,
                                             const NestedSettings& settings, double direction,
                                             const HenonUnits& henon, double energy_scale,
                                             NestedTimes* times = nullptr);

}  // namespace kickdrift
