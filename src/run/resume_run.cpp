#include <fmt/core.h>

#include "run/leader.hpp"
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

/// `prepare` is the leader's work on the folder, once all the input has proved good.
RunStatus go_on(const Setup& setup, Snapshot state, const RunFolder& folder,
                const Workplace& workplace, const std::function<void()>& prepare) {
  Evolution evolution(setup, workplace.hardware);
  evolution.resume(*state.restart);
  const Ledger& ledger = state.restart->ledger;
  Reporter& reporter = workplace.reporter;
  on_leader(*workplace.hardware.team, [&] {
    prepare();
    const std::uint64_t rows = DiagnosticsFile::drop_rows_after(
        folder.diagnostics(), time_in_nbody(setup.units, ledger.last_output_time),
        setup.timeline.direction());
    if (rows >= ledger.outputs) return;
    reporter.warning(fmt::format("{} has only {} of the {} rows that were written",
                                 folder.diagnostics().string(), rows, ledger.outputs));
  });
  if (evolution.finished()) {
    reporter.note("the run is finished; --set run.end=... extends it");
    return evolution.status();
  }
  reporter.note(fmt::format("resuming at t = {:g}{}", evolution.status().time,
                            setup.units.run.clock_label()));
  if (const std::string now = arithmetic_of(workplace.hardware); now != ledger.arithmetic) {
    reporter.warning(
        fmt::format("the last bits will differ from an unbroken run's: it was {}, and "
                    "is now {}",
                    ledger.arithmetic, now));
  }
  return evolve(setup, evolution, folder, workplace, std::move(state));
}

/// For a run that was killed before its first snapshot.
RunStatus start_over(const RunFolder& folder, const Recovery& recovery,
                     std::span<const std::string> changes, const Workplace& workplace) {
  if (!folder.has_own_scenario()) {
    throw InputError(fmt::format("{} holds no state to resume from{}", folder.path().string(),
                                 recovery.faults.empty() ? "" : ": " + recovery.faults.front()));
  }
  const Setup setup =
      set_up(Document::from_file(folder.scenario()).with(changes), workplace.hardware);
  Evolution evolution(setup, workplace.hardware);
  on_leader(*workplace.hardware.team, [&] {
    Recovery all = recovery;
    if (exists(folder.diagnostics())) all.unusable.push_back(folder.diagnostics());
    set_aside_unusable(folder, all, workplace.reporter);
  });
  workplace.reporter.note("no whole state was written, so the run starts from its scenario");
  return evolve(setup, evolution, folder, workplace);
}

}  // namespace

RunStatus resume_run(RunFolder& folder, std::span<const std::string> changes,
                     const Workplace& workplace) {
  on_leader(*workplace.hardware.team, [&] {
    if (!is_directory(folder.path()) || folder.files().empty()) {
      throw InputError(fmt::format("{} is not the folder of a run", folder.path().string()));
    }
    folder.lock();
  });
  Recovery recovery = recover(folder);
  if (!recovery.state) return start_over(folder, recovery, changes, workplace);

  const Revision revision = revise(*recovery.state, recovery.source, folder, changes);
  if (!revision.physics.empty()) {
    revision.wanted.refuse(revision.physics.front(),
                           "a resumed run can change only run.end, run.max_energy_error and "
                           "[output]; to change more, branch with --from SNAPSHOT -o NEW");
  }
  const Setup setup = set_up_again(revision.wanted, *recovery.state);
  if (has_passed_end(*recovery.state, setup.timeline)) {
    revision.wanted.refuse(
        "run.end", fmt::format("the run is past it, at {:g}{}; branch from a snapshot with --from",
                               recovery.state->time, setup.units.run.clock_label()));
  }
  return go_on(setup, *recovery.state, folder, workplace,
               [&] { set_aside_unusable(folder, recovery, workplace.reporter); });
}

RunStatus branch_run(const RunFolder& source, const fs::path& snapshot, RunFolder& folder,
                     std::span<const std::string> changes, const Workplace& workplace) {
  on_leader(*workplace.hardware.team, [&] { folder.require_free(false); });
  const Snapshot state = read_snapshot(snapshot, Reading::everything);
  if (!state.restart) {
    throw InputError(
        fmt::format("{} holds no restart state; start from it with cluster.model = "
                    "\"file\"",
                    snapshot.string()));
  }
  const Revision revision = revise(state, snapshot, source, changes);
  const auto start_anew = [&](std::string_view cause) {
    workplace.reporter.note(fmt::format(
        "{} changes the trajectory, so a new run starts from the snapshot's stars", cause));
    return start_run(scenario_from(snapshot, revision), folder, false, workplace);
  };
  if (!revision.physics.empty()) return start_anew(revision.physics.front());
  const Setup setup = set_up_again(revision.wanted, state);
  if (has_passed_end(state, setup.timeline)) return start_anew("the direction of time");

  return go_on(setup, state, folder, workplace, [&] {
    const auto copy = [](const fs::path& from, const fs::path& to) {
      publish(to, [&](const fs::path& temporary) {
        copy_file(from, temporary, fs::copy_options::overwrite_existing);
        permissions(temporary, fs::perms::owner_write, fs::perm_options::add);
      });
    };
    folder.lock();
    folder.require_free(false);
    if (exists(source.diagnostics())) copy(source.diagnostics(), folder.diagnostics());
    const bool is_checkpoint = snapshot.filename().string().starts_with("checkpoint");
    copy(snapshot, is_checkpoint ? folder.checkpoint() : folder.snapshot(state.index));
    folder.write_scenario(setup.scenario);
  });
}

}  // namespace kickdrift
