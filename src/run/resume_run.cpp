#include <fmt/core.h>

#include "run/leader.hpp"
#include "run/lost_rows.hpp"
#include "run/recorder.hpp"
#include "run/recovery.hpp"
#include "run/revision.hpp"
#include "run/runs.hpp"

namespace kickdrift {
namespace {

namespace fs = std::filesystem;

bool has_passed_end(const Snapshot& state, const Timeline& timeline) {
  const Ledger& ledger = state.restart->ledger;
  return ledger.direction == -timeline.direction() ||
         ledger.direction * (timeline.end - ledger.last_output_time) < 0;
}

void set_aside_unusable(const RunFolder& folder, const Recovery& recovery, Reporter& reporter) {
  folder.remove_temporaries();
  for (const std::string& fault : recovery.faults) reporter.warning(fault);
  if (recovery.unusable.empty()) return;
  reporter.warning(fmt::format(
      "falling back to {}; what cannot be used is moved to {}",
      recovery.state ? "the last whole state, " + recovery.source.string() : "the start",
      folder.set_aside(recovery.unusable).string()));
}

/// A default cadence was chosen for the first end, and may not suit a later one.
void tell_cadence(const Revision& revision, const Setup& setup, const Snapshot& state,
                  Reporter& reporter) {
  if (!revision.changes("run.end") || revision.changes("output.snapshot_every")) return;
  const Timeline& timeline = setup.timeline;
  const double more = std::round(std::abs(timeline.end - state.time) / timeline.snapshot_every);
  if (more <= 2 * static_cast<double>(state.restart->ledger.snapshots)) return;
  reporter.warning(
      fmt::format("snapshots are still written every {:g}{}, which makes {} more; --set "
                  "output.snapshot_every=... changes that",
                  timeline.snapshot_every, setup.units.run.clock_label(), more));
}

/// `prepare` is the leader's work on the folder, once all the input has proved good.
RunStatus go_on(const Setup& setup, Snapshot state, const RunFolder& folder, const Job& job,
                const std::function<void(const Run&)>& prepare) {
  Run run(setup, job.hardware, state.restart);
  const Ledger& ledger = state.restart->ledger;
  Reporter& reporter = job.reporter;
  on_leader(*job.hardware.team, [&] {
    prepare(run);
    const double direction = setup.timeline.direction();
    const auto cut_back = [&](const fs::path& file, double time) {
      return LogFile::drop_rows_after(file, time_in_nbody(setup.units, time), direction,
                                      run.finished());
    };
    const RowCounts left{cut_back(folder.diagnostics(), ledger.last_output_time),
                         cut_back(folder.events(), run.logged_time())};
    restore_lost_rows(folder, state, left, job);
  });
  if (run.finished()) {
    reporter.note(run.status().dissolved_at
                      ? "the run is finished, as the cluster has dissolved; --set "
                        "run.stop_at_bound_fraction=default takes it further"
                      : "the run is finished; --set run.end=... extends it");
    return last_status(run, folder);
  }
  reporter.note(
      fmt::format("resuming at t = {:g}{}", run.status().time, setup.units.run.clock_label()));
  if (const std::string now = arithmetic_of(run.hardware()); now != ledger.arithmetic) {
    reporter.warning(
        fmt::format("the last bits will differ from an unbroken run's: it was {}, and "
                    "is now {}",
                    ledger.arithmetic, now));
  }
  return evolve(run, folder, job, std::move(state));
}

/// For a run that was killed before its first snapshot.
RunStatus start_over(const RunFolder& folder, const Recovery& recovery,
                     std::span<const std::string> changes, const Job& job) {
  if (!folder.has_own_scenario()) {
    throw InputError(fmt::format("{} holds no state to resume from{}", folder.path().string(),
                                 recovery.faults.empty() ? "" : ": " + recovery.faults.front()));
  }
  const Document scenario = Document::from_file(folder.scenario());
  if (has_edits(folder.events(), scenario.has("escapers.remove_beyond"))) {
    throw InputError(
        fmt::format("{} holds no whole state, and its scenario lacks the edits that events.csv "
                    "lists; restore a "
                    "snapshot, or run the scenario without them: kickdrift run {} -o NEW{}",
                    folder.path().string(), folder.scenario().string(),
                    recovery.faults.empty() ? "" : " (" + recovery.faults.front() + ")"));
  }
  Run run(set_up(scenario.with(changes), job.hardware), job.hardware);
  on_leader(*job.hardware.team, [&] {
    Recovery all = recovery;
    for (const fs::path& file : {folder.diagnostics(), folder.events()}) {
      if (exists(file)) all.unusable.push_back(file);
    }
    set_aside_unusable(folder, all, job.reporter);
  });
  job.reporter.note("no whole state was written, so the run starts from its scenario");
  return evolve(run, folder, job);
}

Setup set_up_to_resume(const Revision& revision, const Snapshot& state) {
  if (!revision.physics.empty()) {
    revision.wanted.refuse(revision.physics.front(),
                           "a resumed run can change only run.end, run.max_energy_error, "
                           "run.stop_at_bound_fraction and [output]; to change more, branch with "
                           "--from SNAPSHOT -o NEW");
  }
  Setup setup = set_up_again(revision.wanted, state);
  if (has_passed_end(state, setup.timeline)) {
    revision.wanted.refuse(
        "run.end", fmt::format("the run is past it, at {:g}{}; branch from a snapshot with --from",
                               state.time, setup.units.run.clock_label()));
  }
  return setup;
}

}  // namespace

void require_resumable(const RunFolder& folder, std::span<const std::string> changes,
                       const Hardware& hardware) {
  const Recovery recovery = recover(folder);
  if (!recovery.state) return;
  const Snapshot& state = *recovery.state;
  const Run run(set_up_to_resume(revise(state, recovery.source, folder, changes), state), hardware,
                state.restart);
}

RunStatus resume_run(RunFolder& folder, std::span<const std::string> changes, const Job& job) {
  on_leader(*job.hardware.team, [&] {
    if (!is_directory(folder.path()) || !folder.holds_run()) {
      throw InputError(fmt::format("{} is not the folder of a run", folder.path().string()));
    }
    folder.lock();
  });
  Recovery recovery = recover(folder);
  if (!recovery.state) return start_over(folder, recovery, changes, job);

  const Revision revision = revise(*recovery.state, recovery.source, folder, changes);
  const Setup setup = set_up_to_resume(revision, *recovery.state);
  tell_cadence(revision, setup, *recovery.state, job.reporter);
  return go_on(setup, *recovery.state, folder, job,
               [&](const Run&) { set_aside_unusable(folder, recovery, job.reporter); });
}

RunStatus branch_run(const RunFolder& source, const fs::path& snapshot, RunFolder& folder,
                     std::span<const std::string> changes, const Job& job) {
  on_leader(*job.hardware.team, [&] { folder.require_free(false); });
  Snapshot state = read_snapshot(snapshot, Reading::everything);
  if (!state.restart) {
    throw InputError(
        fmt::format("{} holds no restart state; start from it with cluster.model = "
                    "\"file\"",
                    snapshot.string()));
  }
  const Revision revision = revise(state, snapshot, source, changes);
  const auto start_anew = [&](std::string_view cause) {
    job.reporter.note(fmt::format(
        "{} changes the trajectory, so a new run starts from the snapshot's stars", cause));
    return start_run(scenario_from(snapshot, revision), folder, false, job);
  };
  if (!revision.physics.empty()) return start_anew(revision.physics.front());
  const Setup setup = set_up_again(revision.wanted, state);
  if (has_passed_end(state, setup.timeline)) return start_anew("the direction of time");

  tell_cadence(revision, setup, state, job.reporter);
  // Without a folder it has no earlier rows, which must not be taken for lost ones.
  const bool is_alone = !is_directory(source.path());
  if (is_alone) state.restart->ledger.outputs = state.restart->ledger.events = 0;
  return go_on(setup, state, folder, job, [&](const Run& run) {
    if (is_alone && run.finished()) {
      throw InputError(fmt::format("{} is at the end of its run; --set run.end=... goes on from it",
                                   snapshot.string()));
    }
    const auto copy = [](const fs::path& from, const fs::path& to) {
      publish(to, [&](const fs::path& temporary) {
        copy_file(from, temporary, fs::copy_options::overwrite_existing);
        permissions(temporary, fs::perms::owner_write, fs::perm_options::add);
      });
    };
    folder.lock();
    folder.require_free(false);
    if (exists(source.diagnostics())) copy(source.diagnostics(), folder.diagnostics());
    if (exists(source.events())) copy(source.events(), folder.events());
    const bool is_checkpoint = snapshot.filename().string().starts_with("checkpoint");
    const fs::path first = is_checkpoint ? folder.checkpoint() : folder.snapshot(state.index);
    is_alone ? write_snapshot(first, state) : copy(snapshot, first);
    folder.write_scenario(setup.scenario, setup.settings.field_files);
  });
}

}  // namespace kickdrift
