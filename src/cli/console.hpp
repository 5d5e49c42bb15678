#pragma once

#include "cli/machine.hpp"
#include "core/run_units.hpp"
#include "core/stopwatch.hpp"
#include "dynamics/timeline.hpp"
#include "run/reporter.hpp"

namespace kickdrift::cli {

/// Tells the user about a run: with a bar on a terminal, and in plain lines elsewhere.
class Console final : public Reporter {
 public:
  Console(const Options& options, const Machine& machine);
  ~Console() override { clear_bar(); }

  void note(std::string_view text) override;
  void warning(std::string_view text) override;
  void begin(const Setup& setup, const std::filesystem::path& folder) override;
  void progress(const RunStatus& status) override;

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

  void clear_bar();
  std::string progress_line(const Mark& now) const;

  const Machine& machine_;
  bool is_quiet_;
  bool is_terminal_;
  Stopwatch stopwatch_;
  RunUnits units_;
  Timeline timeline_;
  std::optional<Mark> first_;
  Mark recent_;  ///< The rate is taken since this one, and `newer_` will replace it.
  Mark newer_;
  double next_line_ = 0;
  bool shows_bar_ = false;
};

}  // namespace kickdrift::cli
