#pragma once

#include <memory>

#include "dynamics/stepper.hpp"
#include "run/reporter.hpp"
#include "run/setup.hpp"

namespace kickdrift {

/// The stars at one of the timeline's outputs, and what was measured on them.
struct Output {
  OutputTime when;
  Sample sample;
  Diagnostics diagnostics;
};

/// A run in memory: it takes the stars from output to output, and keeps the energy's account.
class Evolution {
 public:
  /// Throws MachineError if the first forces are not those of the reference. `setup` must outlive
  /// it.
  Evolution(const Setup& setup, const Hardware& hardware);

  void resume(const Restart& restart);

  bool finished() const { return !next_; }

  /// Takes at most `max_steps` steps, and returns the next output if that is reached. Throws
  /// AccuracyError if its energy error is past the limit.
  std::optional<Output> advance(std::uint64_t max_steps);

  /// All that `resume` needs to go on from here.
  Restart restart();

  /// The stars at `status().time`, if the integrator can show them between outputs.
  std::optional<Particles> current_stars();

  RunStatus status() const;
  std::vector<std::string> take_warnings() { return stepper_->take_warnings(); }

 private:
  void plan_next_output();
  [[noreturn]] void give_up(double time, double energy_error) const;

  const Setup& setup_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Stepper> stepper_;
  Ledger ledger_;
  std::optional<OutputTime> next_;
};

/// In words, all that a run's last bits depend on besides its scenario.
std::string arithmetic_of(const Hardware& hardware);

}  // namespace kickdrift
