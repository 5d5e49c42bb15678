#include "survey/survey.hpp"

#include <cmath>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/flag_values.hpp"
#include "cli/signals.hpp"
#include "scenario/built_in.hpp"
#include "survey/draws.hpp"

namespace kickdrift::cli {
namespace {

/// One bar for all the members.
class SurveyProgress {
 public:
  SurveyProgress(std::size_t members, bool is_quiet) : members_(members), is_quiet_(is_quiet) {}

  void warn(std::string_view text) {
    line_.clear();
    print_message("warning: ", text);
  }

  void show(const SurveyStatus& status) {
    if (!first_progress_) {
      first_progress_ = status.progress;
      stopwatch_ = {};
    }
    const double elapsed = stopwatch_.seconds();
    if (is_quiet_ || !line_.is_due(elapsed)) return;
    const auto all = static_cast<double>(members_);
    std::string details = tally(status);
    if (const double rate = (status.progress - *first_progress_) / elapsed; rate > 0) {
      details += fmt::format("  {} left", duration_text((all - status.progress) / rate));
    }
    line_.show(elapsed, std::min(status.progress / all, 1.0), details);
  }

  std::string tally(const SurveyStatus& status) const {
    return fmt::format("{} of {} members finished{}", status.complete, members_,
                       status.failed > 0 ? fmt::format(", {} failed", status.failed) : "");
  }

  void clear() { line_.clear(); }

 private:
  std::size_t members_;
  bool is_quiet_;
  ProgressLine line_;
  Stopwatch stopwatch_;
  std::optional<double> first_progress_;
};

Grid grid_of(const Options& options, const Document& base) {
  if (!options.priors.empty())
    return draw_grid(options.priors, options.draws, options.varied, base);
  if (options.varied.empty()) {
    throw InputError("--vary or --prior is required; see kickdrift survey --help");
  }
  return Grid(options.varied, options.together ? options.varied.size() : 0);
}

}  // namespace

void survey_command(const Options& options, const Machine& machine) {
  const Stopwatch stopwatch;
  catch_stop_signals();
  const double wall_limit = options.wall_limit
                                ? parse_flag("--wall-limit", *options.wall_limit, parse_duration)
                                : HUGE_VAL;
  const Document base = open_scenario(options.input).with(options.settings);
  const Survey survey{base, grid_of(options, base)};
  const std::string name = std::filesystem::path(options.input).stem();
  SurveyFolder folder(options.output.empty() ? "runs/" + name + "-survey" : options.output);
  const std::size_t members = survey.grid.size();

  SurveyProgress progress(members, options.quiet);
  const auto begin = [&](int at_once) {
    if (options.quiet) return;
    print_aside(fmt::format("A survey of {} member{}, up to {} at once, on {}\n", members,
                            members == 1 ? "" : "s", at_once * machine.hardware.team->share().count,
                            machine.description()));
  };
  const SurveyStatus status =
      run_survey(survey, folder,
                 {.hardware = machine.hardware,
                  .threads = machine.threads,
                  .members_at_once = options.jobs,
                  .checkpoint_every =
                      parse_flag("--checkpoint-every", options.checkpoint_every, parse_duration),
                  .overwrite = options.overwrite,
                  .is_interrupted = [] { return stop_signal().has_value(); },
                  .is_out_of_time = [&] { return stopwatch.seconds() >= wall_limit; },
                  .begin = begin,
                  .warning = [&](std::string_view text) { progress.warn(text); },
                  .progress = [&](const SurveyStatus& now) { progress.show(now); }});
  progress.clear();

  if (status.complete + status.failed < members) {
    if (status.has_lost_gpu) {
      throw MachineError(
          fmt::format("a fault of the GPU stopped the survey with {}; the same command{} goes on",
                      progress.tally(status), options.overwrite ? " without --overwrite" : ""));
    }
    throw StoppedEarly(fmt::format(
        "stopped by {} with {}; the same command{} goes on",
        stop_signal().value_or(options.wall_limit ? "the wall-clock limit" : "a signal"),
        progress.tally(status), options.overwrite ? " without --overwrite" : ""));
  }
  if (!options.quiet) {
    print_result(fmt::format("{}, in {}\nThe table is {}\n", progress.tally(status),
                             duration_text(stopwatch.seconds()), folder.table().string()));
  }
  if (status.failed == 0) return;
  const std::string message = fmt::format("{} of {} members failed; {} says why", status.failed,
                                          members, folder.table().string());
  if (status.inaccurate == status.failed) throw AccuracyError(message);
  throw MachineError(message);
}

}  // namespace kickdrift::cli
