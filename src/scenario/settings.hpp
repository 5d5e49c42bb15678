#pragma once

#include <optional>

#include "core/gravity.hpp"
#include "dynamics/integrators.hpp"
#include "scenario/orbit_keys.hpp"

namespace kickdrift {

/// All of a scenario but its stars. Times are on the user's clock. What is absent has a default
/// that depends on the stars.
struct Settings {
  Gravity gravity;
  bool precision_is_auto = false;
  std::optional<Orbit> orbit;
  std::optional<PhasePoint> sun;

  const Integrator* integrator = nullptr;  ///< Null for `nested`.
  double start = 0;
  std::optional<double> end;
  std::optional<double> dt;
  std::optional<double> split_radius;
  std::optional<double> tolerance;
  double max_energy_error = 0;
  std::optional<double> snapshot_every;
  std::optional<double> diagnostics_every;

  bool is_nested() const { return integrator == nullptr; }
  std::string_view integrator_name() const { return is_nested() ? "nested" : integrator->name; }
};

/// Reads and checks them. `file_time` is that of the stars' file, or 0.
Settings read_settings(Document& document, const UnitSystem& units, double file_time);

}  // namespace kickdrift
