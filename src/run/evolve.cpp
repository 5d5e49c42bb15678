#include "run/evolve.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/stopwatch.hpp"
#include "run/advice.hpp"
#include "run/dissolution_time.hpp"
#include "run/leader.hpp"
#include "run/recorder.hpp"

namespace kickdrift {
namespace {

/// Decides by the wall clock, and so has the whole team agree on each decision.
class Pace {
 public:
  Pace(const Job& job, bool steps_cost_alike) : job_(job), steps_cost_alike_(steps_cost_alike) {}

  /// Steps between two looks at the clock. A GPU has no more than these in its queue.
  std::uint64_t batch() const { return batch_; }
  bool must_stop() const { return must_stop_; }
  bool checkpoint_is_due() const { return checkpoint_is_due_; }

  void begin_batch() { since_batch_ = {}; }
  void note_checkpoint() { since_checkpoint_ = {}; }

  void end_batch(bool was_whole) {
    const double target = std::min(0.05, job_.checkpoint_every);
    const double seconds = since_batch_.seconds();
    std::array<double, 4> votes{job_.must_stop() ? 1.0 : 0.0,
                                since_checkpoint_.seconds() >= job_.checkpoint_every ? 1.0 : 0.0,
                                seconds >= target ? 1.0 : 0.0, seconds > 4 * target ? 1.0 : 0.0};
    job_.hardware.team->sum(votes);
    const auto [stop, checkpoint, long_enough, too_long] = votes;
    must_stop_ = stop > 0;
    checkpoint_is_due_ = checkpoint > 0;
    if (!was_whole || !steps_cost_alike_) return;
    if (long_enough == 0) batch_ *= 2;
    if (too_long > 0) batch_ = std::max<std::uint64_t>(batch_ / 2, 1);
  }

 private:
  const Job& job_;
  bool steps_cost_alike_;
  std::uint64_t batch_ = 1;
  bool must_stop_ = false;
  bool checkpoint_is_due_ = false;
  Stopwatch since_batch_;
  Stopwatch since_checkpoint_;
};

void step_to_end(Run& run, Recorder& recorder, Pace pace, Reporter& reporter) {
  const double first_step = run.status().steps;
  for (bool stops = run.finished(); !stops;) {
    pace.begin_batch();
    std::optional<Output> output = run.advance(pace.batch());
    const bool is_at_output = output.has_value();
    pace.end_batch(!is_at_output);
    recorder.log_events();
    if (output) recorder.record(std::move(*output));
    for (const std::string& warning : run.take_warnings()) reporter.warning(warning);
    reporter.progress(run.status());

    // However short its time, a job gets somewhere, so one that requeues itself ends.
    const bool has_moved = is_at_output || run.status().steps != first_step;
    stops = run.finished() || (pace.must_stop() && has_moved);
    if (!stops && !pace.checkpoint_is_due()) continue;
    if (is_at_output) {
      recorder.checkpoint_last_output();
    } else {
      recorder.checkpoint();
    }
    pace.note_checkpoint();
  }
  recorder.log_open_events();
}

}  // namespace

RunStatus evolve(Run& run, const RunFolder& folder, const Job& job,
                 std::optional<Snapshot> resumed) {
  const Setup& setup = run.setup();
  Team& team = *job.hardware.team;
  Reporter& reporter = job.reporter;
  reporter.begin(setup, folder.path());
  advise_on_settings(setup, run.hardware(), reporter);

  const bool is_new = !resumed;
  on_leader(team, [&] { folder.write_scenario(setup.scenario, setup.settings.field_files); });
  Recorder recorder(run, folder, team, std::move(resumed));
  if (is_new) recorder.record(run.advance(0).value());
  const double now = recorder.checkpoint_last_output();
  on_leader(team, [&] { advise_on_space(setup.timeline, now, folder.checkpoint(), reporter); });
  reporter.progress(run.status());

  try {
    step_to_end(run, recorder, Pace(job, !setup.settings.integrator->is_collisional), reporter);
  } catch (const AccuracyError& error) {
    for (const std::string& warning : run.take_warnings()) reporter.warning(warning);
    throw AccuracyError(fmt::format("{}. The last good state, at t = {:g}{}, is in {}",
                                    error.what(), recorder.checkpoint_last_output(),
                                    setup.units.run.clock_label(), folder.checkpoint().string()));
  }
  return last_status(run, folder);
}

RunStatus last_status(const Run& run, const RunFolder& folder) {
  RunStatus status = run.status();
  if (!is_leader(*run.hardware().team)) return status;
  status.dissolution_time = dissolution_time(folder, run.setup());
  if (run.setup().arrival) status.arrival = describe_arrival(folder, run.setup().units.run);
  return status;
}

}  // namespace kickdrift
