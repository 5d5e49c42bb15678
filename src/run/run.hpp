#pragma once

#include <memory>

#include "core/ledger.hpp"
#include "dynamics/driver.hpp"
#include "run/reporter.hpp"
#include "run/setup.hpp"

namespace kickdrift {

/// The stars at one of the timeline's outputs, and what was measured on them.
struct Output {
  OutputTime when;
  Sample sample;
  Diagnostics diagnostics;
  Miss miss;
};

/// A run in memory: it takes the stars from output to output, and keeps the energy's account.
class Run {
 public:
  /// Starts, or goes on from `restart`. Throws MachineError if the first forces are not those of
  /// the reference. If `hardware` is automatic, a few stars go to the CPU.
  Run(Setup setup, const Hardware& hardware, const std::optional<Restart>& restart = {});
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  const Setup& setup() const { return setup_; }
  const Hardware& hardware() const { return hardware_; }
  const Backend& backend() const { return *backend_; }
  bool finished() const { return !next_; }

  /// Takes at most `max_steps` steps, and returns the next output if that is reached. Throws
  /// AccuracyError if its energy error is past the limit.
  std::optional<Output> advance(std::uint64_t max_steps);

  /// All that is needed to go on from here. It counts the events that have been taken.
  Restart restart();

  /// The stars at `status().time`, if that is past the last output.
  std::optional<Particles> current_stars();
  const std::vector<Life>& current_lives() const { return driver_->current_lives(); }

  RunStatus status() const;

  /// The time up to which all events are final. No later one has been taken.
  double logged_time() const;
  Events take_events();
  std::vector<std::string> take_warnings() {
    return driver_ ? driver_->take_warnings() : std::vector<std::string>{};
  }

  // For a live simulation, which chooses its own outputs.

  /// Makes `time` the next output. It is past the last one, and no later than the end.
  void aim_at(double time) { next_ = setup_.timeline.snapshot_at(time); }

  /// The latest output that takes no step, if that is past the last one.
  std::optional<Output> settle();

  /// Moves the end on. Throws InputError if the scenario cannot be run so far.
  void extend(double end);

  /// Makes a user's changes to the `last` output, and goes on from there.
  Output amend(const Output& last, const Changes& changes);

  /// From now on, errors are measured against this energy.
  void rescale(double energy_scale);

  /// Goes on from an earlier state of this run.
  void resume(const Restart& restart);

  /// The same on a new back end, with the scale of that state. If it throws, only this and
  /// `take_warnings` may be called until it has succeeded.
  void renew(const Restart& restart, double energy_scale);

 private:
  DriverParts parts();
  double steps_to_last_output() const;
  Output account_for(const OutputTime& when, Sample sample, bool is_edited = false);
  [[noreturn]] void give_up(double time, double energy_error) const;

  Setup setup_;
  Hardware hardware_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Method> method_;
  std::optional<Driver> driver_;
  Ledger ledger_;
  std::optional<OutputTime> next_;
  std::optional<std::uint64_t> steps_at_output_;
  double crossing_time_ = 0;
};

/// In words, all that a run's last bits depend on besides its scenario.
std::string arithmetic_of(const Hardware& hardware);

}  // namespace kickdrift
