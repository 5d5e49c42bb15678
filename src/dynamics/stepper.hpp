#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/restart_state.hpp"
#include "dynamics/timeline.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

/// The stars at an output time.
struct Sample {
  Particles stars;
  std::vector<double> potential;  ///< From `Backend::potentials`, so without `position_low`.
};

/// Carries a back end along a timeline. Its trajectory does not depend on which outputs are
/// asked for, on the `max_steps` it is given, or on being stopped and resumed.
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// Takes at most `max_steps` steps toward `target`, and returns the stars there once they are
  /// final. Targets come in the order of `timeline`, which tells what will be asked for next.
  virtual std::optional<Sample> advance(const Timeline& timeline, const OutputTime& target,
                                        std::uint64_t max_steps) = 0;

  /// How far the work has come, in steps of `dt` from the start.
  virtual double steps_taken() const = 0;

  /// Outputs before this step can no longer be reached.
  virtual std::uint64_t earliest_step() const { return 0; }

  /// The stars at `steps_taken`, final or not, to show in a checkpoint.
  virtual std::optional<Particles> current_stars() { return std::nullopt; }

  /// A state from which every output after the last one returned, and from `earliest_step` on, can
  /// be reached.
  virtual RestartState restart_state() = 0;

  /// Continues from the `restart_state` of a stepper with the same settings.
  virtual void resume(const RestartState& state) = 0;

  /// What the user should be told, since the last call.
  virtual std::vector<std::string> take_warnings() { return {}; }
};

}  // namespace kickdrift
