#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dynamics/monitor.hpp"
#include "dynamics/parts.hpp"
#include "dynamics/progress.hpp"
#include "dynamics/waiting_outputs.hpp"

namespace kickdrift {

/// Carries the state along a timeline, one interval at a time.
///
/// An interval is first a trial, which the guard accepts or has repeated with a shorter step. The
/// outputs that a trial passes wait for that verdict. One that is not among them, for want of room
/// or after a resume, comes from stepping through the accepted interval again. The processes act
/// at the end of each accepted interval.
///
/// The stars and the events do not depend on which outputs are asked for, on `max_steps`, or on
/// being stopped and resumed.
class Driver {
 public:
  Driver(DriverParts parts, Particles stars, std::vector<Life> lives = {});
  Driver(DriverParts parts, Progress progress);

  /// Takes at most `max_steps` steps toward `target`, and returns the stars there once they are
  /// final. Targets ascend from `earliest_time`. It does not go on once the run `has_ended`.
  std::optional<Sample> advance(const OutputTime& target, std::uint64_t max_steps);

  /// Goes on from `last`, the latest sample, with a user's `changes` made to it, and returns the
  /// stars as they then are. All that was worked out beyond that sample is dropped.
  Sample amend(const Sample& last, const Changes& changes);

  /// For a run whose end moves on.
  void set_timeline(const Timeline& timeline) { parts_.timeline = timeline; }

  /// Whether a process has ended the run, at `time`.
  bool has_ended() const;
  const Notes& notes() const { return start_.notes; }

  /// Whether the last `advance` returned stars.
  bool is_at_output() const { return is_at_output_; }

  /// How far the work has come, and the first time that can still be a target, in steps of
  /// `run.dt`.
  double time() const { return now_.time; }
  std::uint64_t steps() const { return now_.steps; }
  double earliest_time() const { return parts_.is_guarded() ? start_.time : now_.time; }

  /// The stars at `time`, which the guard may not have checked yet.
  Particles current_stars();
  const std::vector<Life>& current_lives() const { return now_.lives; }

  /// All that is needed to go on. Just after an output it is the same however the run got there.
  Progress progress();

  /// Those of the intervals that have ended since the last call. None is past the last target.
  Events take_events() { return std::exchange(events_, {}); }
  std::vector<std::string> take_warnings() { return monitor_.take_warnings(); }

 private:
  /// A time, as the last step that is not after it and the rest.
  struct Place {
    double time;
    double rest;
  };

  Place locate(const OutputTime& output) const;

  void begin(State state, bool has_notes);
  void step();
  bool is_past_end(double time) const;
  double time_to_report() const;
  void rewind();
  void end_pass();
  bool passes_guard(const Energy& energy, State& end);
  void begin_next_interval();

  std::optional<Sample> take_sample(const OutputTime& target);
  bool keep_next_output(const OutputTime& target);
  Sample sample_ahead(double length);

  DriverParts parts_;
  Monitor monitor_;

  State start_;  ///< Of the present interval.
  /// Until the guard has passed that interval, the present pass through it is a trial.
  std::optional<double> accepted_end_;
  std::optional<State> end_;  ///< The start of the next one, once a pass has got there,
  Events events_at_end_;      ///< and what happened on the way.

  /// Where the method is. Its stars and pairs are stale until the method has left it.
  State now_;
  bool is_at_output_ = true;

  std::optional<Sample> first_;  ///< The stars as they were given.
  WaitingOutputs waiting_;
  Events events_;
};

}  // namespace kickdrift
