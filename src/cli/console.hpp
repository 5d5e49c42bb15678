#pragma once

#include "cli/machine.hpp"
#include "core/run_units.hpp"
#include "core/stopwatch.hpp"
#include "dynamics/timeline.hpp"
#include "run/reporter.hpp"
#include "run/time_left.hpp"

namespace kickdrift::cli {

std::string duration_text(double seconds);

/// A bar on a terminal, and plain lines elsewhere.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine() { clear(); }

  /// `elapsed` is in seconds, and `done` is from 0 to 1.
  bool is_due(double elapsed) const;
  void show(double elapsed, double done, std::string_view details);

  /// Makes room for a message.
  void clear();

 private:
  bool is_terminal_;
  bool shows_bar_ = false;
  double shown_at_ = 0;
};

/// Tells the user about a run.
class Console final : public Reporter {
 public:
  Console(const Options& options, const Machine& machine);

  void note(std::string_view text) override;
  void warning(std::string_view text) override;
  void ageing(double done) override;
  void begin(const Setup& setup, const std::filesystem::path& folder) override;
  void progress(const RunStatus& status) override;

  /// Makes room for a result.
  void clear() { line_.clear(); }

  /// The closing lines, on standard output.
  void summarise(const RunStatus& status, const std::filesystem::path& folder);

  /// Since this console was made.
  double seconds() const { return stopwatch_.seconds(); }

  /// A time on the run's clock, with its unit.
  std::string clock(double time) const;

 private:
  /// A point of the run against the wall clock.
  struct Mark {
    double seconds = 0;
    RunStatus status;
  };

  const Machine& machine_;
  bool is_quiet_;
  ProgressLine line_;
  Stopwatch stopwatch_;
  RunUnits units_;
  Timeline timeline_;
  std::optional<Mark> first_;
  Mark recent_;  ///< The steps' rate is taken since this one, and `newer_` will replace it.
  Mark newer_;
  TimeLeft time_left_{std::nullopt};
};

}  // namespace kickdrift::cli
