#pragma once

#include <optional>
#include <vector>

#include "analysis/energy.hpp"
#include "core/henon_units.hpp"
#include "core/state.hpp"
#include "dynamics/effort.hpp"
#include "dynamics/process.hpp"

namespace kickdrift {

/// Wall-clock seconds in a back end, for the benchmark, and the sums that it has made.
struct BackendTimes {
  double sums = 0;
  double search = 0;
  std::uint64_t sum_count = 0;
  std::uint64_t memory_bytes = 0;  ///< Of their arrays.
};

/// What stays the same through a run, in its units.
struct Stepping {
  double dt = 0;            ///< `run.dt`, which is negative here in a run that goes backwards.
  double split_radius = 0;  ///< The first one.
  /// The change of energy that an interval may make, over `energy_scale`. If there is none, every
  /// interval is accepted.
  std::optional<double> tolerance;
  double energy_scale = 0;
  HenonUnits henon;
  Freedom freedom;
  BackendTimes* times = nullptr;  ///< Kept up to date if it is given.
  ClosePhysics close_physics;
  double longest_interval = 1e18;  ///< In steps. A process that acts as a force needs short ones.
};

/// What a method saw during one step.
struct StepReport {
  Effort effort;
  Work work;  ///< Of the ladder and of repeats, which the effort leaves out.
  Errors errors;
  std::optional<double> stopped_after;  ///< The part of the step that was taken, if not all.
  NamedPair roughest;                   ///< Of the group with the largest residual.
  std::vector<Flyby> flybys;            ///< Timed from the start of the run.
};

/// The energy that a method conserves, and each star's potential as the method sees it.
struct Balance {
  std::vector<double> potential;
  Energy energy;
};

/// A way to move the stars on a back end. It only steps: the Driver decides when, and from what.
class Method {
 public:
  virtual ~Method() = default;

  /// The state of stars that have taken no step yet.
  virtual State first_state(Particles stars) = 0;

  /// Tunes the interval that begins at `now`, whose state is the one given.
  virtual void retune(const Moment& now, State& state) const = 0;

  /// Whether the interval should end at once, because its steps have become far too dear.
  virtual bool must_retune(const State& /*now*/) const { return false; }

  /// Joins and parts stars as their tuning and their latest changes ask, without moving them.
  virtual void regroup(State& /*state*/) {}

  /// Going on through `leave` and `enter` gives the same bits as going on without them.
  virtual void enter(const State& state) = 0;

  /// Takes one step of the tuning, or a part of one, of length `dt`. If it `may_stop`, it does so
  /// just after two stars have met. `now` has the time and the notes, but its stars may be stale.
  virtual StepReport step(double dt, const State& now, bool may_stop) = 0;

  /// Brings the state that was entered up to date, but for the rows of its forest.
  virtual void leave(State& state) = 0;

  // The next three take a state that has just been entered or left, and leave the method as it is.

  /// Brings those rows up to date too. If `exactly`, each body's stars have all of its energy in
  /// the tide that they are in, as an output needs.
  virtual void settle(State& /*state*/, bool /*exactly*/) {}

  /// Of a settled state.
  virtual Balance balance(const State& state) = 0;

  /// Per unit mass, due to the other stars, with all the digits of their separations.
  virtual std::vector<double> potentials(const State& state) = 0;
};

}  // namespace kickdrift
