#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "analysis/diagnostics.hpp"
#include "core/gravity.hpp"
#include "core/state.hpp"
#include "dynamics/changes.hpp"
#include "dynamics/timeline.hpp"

namespace kickdrift {

/// The cluster at the end of an accepted interval, as the processes see it.
class Moment {
 public:
  Moment(const State& now, std::span<const double> potentials, const Gravity& forces,
         const Timeline& times)
      : state(now), potential(potentials), gravity(forces.at(now.clock)), timeline(times) {}

  /// On the user's clock.
  double time() const { return timeline.time_at(state.time); }

  /// Finding the members costs as much as a few steps, so processes that need them at regular
  /// times take the same ones: about every two Hénon time units. A few stars change faster.
  bool is_census() const {
    return follows_edit || state.intervals % (state.stars.size() > 16 ? 8 : 4) == 0;
  }

  /// Measured when they are first asked for.
  const Diagnostics& diagnostics() const {
    if (!diagnostics_)
      diagnostics_ = measure(state.stars, potential, gravity, state.tails.is_detached);
    return *diagnostics_;
  }

  const State& state;
  std::span<const double> potential;
  const Gravity gravity;
  const Timeline& timeline;
  std::span<const Event> events;  ///< Of the processes that have acted so far at this moment.
  bool follows_edit = false;      ///< Then nothing that was measured before can be trusted.

 private:
  mutable std::optional<Diagnostics> diagnostics_;
};

/// Whatever acts on the stars, or watches them, between intervals. It has no state of its own, and
/// nothing that it does may depend on the outputs or on the end of the run.
class Process {
 public:
  virtual ~Process() = default;

  /// Takes the first notes, at the start of a run.
  virtual void begin(const Moment& /*now*/, Notes& /*notes*/) const {}

  /// `notes` are those of the moment's state.
  virtual Changes act(const Moment& now, Notes& notes) const = 0;

  /// Whether it also acts on the copy of the stars that an output shows, which is then up to date.
  virtual bool acts_at_outputs() const { return false; }

  /// The longest time for which it can be left to wait from `now` on, on the user's clock. The
  /// next interval ends no later, between two steps if need be.
  virtual double patience(const Moment& /*now*/) const { return HUGE_VAL; }

  /// Whether the run is to go no further than `state`.
  virtual bool ends_run(const State& /*state*/) const { return false; }
};

}  // namespace kickdrift
