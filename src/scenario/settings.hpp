#pragma once

#include <optional>
#include <vector>

#include "core/gravity.hpp"
#include "dynamics/integrators.hpp"
#include "scenario/field_keys.hpp"
#include "scenario/orbit_keys.hpp"
#include "scenario/stellar_keys.hpp"

namespace kickdrift {

/// All of a scenario but its stars, in the run's units. Times are on the user's clock. What is
/// absent has a default that depends on the stars, or is switched off.
struct Settings {
  Gravity gravity;
  std::vector<KeptFile> field_files;
  bool precision_is_auto = false;
  std::optional<GalacticOrbit> orbit;
  std::optional<PhasePoint> sun;
  std::optional<double> detach_beyond;
  std::optional<double> remove_beyond;
  bool has_friction = false;
  StellarSettings stellar;

  const Integrator* integrator = nullptr;
  double start = 0;
  std::optional<double> end;
  std::optional<double> stop_at_bound_fraction;
  std::optional<double> dt;
  std::optional<double> split_radius;
  std::optional<double> tolerance;
  double max_energy_error = 0;
  std::optional<double> snapshot_every;
  std::optional<double> diagnostics_every;
  std::optional<double> slope_min_mass;
  std::optional<double> slope_max_mass;
};

/// Those settings as the scenario states them, read once and checked. Some may be in `nbody` or
/// `trh`, and so have a size only when there are stars.
class StatedSettings {
 public:
  /// Adds the defaults that it uses to `document`. `file_time` is that of the stars' file, or 0.
  StatedSettings(Document& document, RunUnits units, double file_time);

  Settings in(const UnitSystem& units) const;

 private:
  Settings plain_;  ///< Those that have no unit.
  std::optional<StatedOrbit> orbit_;
  StatedField field_;
  std::optional<StatedPoint> sun_;
  Amount softening_;
  std::optional<Amount> detach_beyond_;
  std::optional<Amount> remove_beyond_;
  std::optional<Amount> start_;
  std::optional<Amount> end_;
  std::optional<Amount> dt_;
  std::optional<Amount> split_radius_;
  std::optional<Amount> snapshot_every_;
  std::optional<Amount> diagnostics_every_;
  std::optional<Amount> slope_min_mass_;
  std::optional<Amount> slope_max_mass_;
};

/// Refuses steps or outputs that are too many, or too close for the digits of the time, and a run
/// that outlasts a table of tides or a trajectory.
void check_intervals(const Document& document, const Settings& settings);

}  // namespace kickdrift
