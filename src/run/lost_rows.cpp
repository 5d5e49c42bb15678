#include "run/lost_rows.hpp"

#include <fmt/core.h>

#include "run/records.hpp"

namespace kickdrift {
namespace {

/// Takes the run from the state `from`, or from its start, to `to`, and logs the way in `draft`.
/// Says whether it has come to the same bits.
bool repeat_stretch(const std::optional<Snapshot>& from, const Snapshot& to, const RunFolder& draft,
                    const Job& job) {
  const Ledger& goal = to.restart->ledger;
  const Document scenario(to.scenario, "the stored scenario", draft.path().parent_path());
  Hardware alone = job.hardware;
  alone.team = std::make_shared<Team>();
  Run run(from ? set_up_again(scenario, *from) : set_up(scenario, alone), alone,
          from ? from->restart : std::nullopt);
  if (arithmetic_of(run.hardware()) != goal.arithmetic) return false;

  LogFile rows(draft.diagnostics(), "nan");
  EventsFile log(draft.events(), event_columns(run.setup()));
  std::uint64_t outputs = from ? from->restart->ledger.outputs : 0;
  std::uint64_t logged = run.status().events;
  while (outputs < goal.outputs || logged < goal.events) {
    if (run.finished() || outputs > goal.outputs || job.must_stop()) return false;
    const std::optional<Output> output = run.advance(1);
    Events events = run.take_events();
    events.resize(std::min<std::size_t>(events.size(), goal.events - logged));
    log.append(events);
    logged += events.size();
    if (!output || outputs++ == goal.outputs) continue;
    rows.append(cells_of(diagnostics_row(run.setup(), *output, run.status().energy_error)));
    const bool is_as_stored = output->when.time == goal.last_output_time &&
                              run.status().energy_error == goal.energy_error;
    if (outputs == goal.outputs && !is_as_stored) return false;
  }
  return true;
}

}  // namespace

void restore_lost_rows(const RunFolder& folder, const Snapshot& newest, RowCounts left,
                       const Job& job) {
  const Ledger& written = newest.restart->ledger;
  const auto is_whole = [&] {
    return left.diagnostics >= written.outputs && left.events >= written.events;
  };
  if (is_whole()) return;
  job.reporter.note("rows are missing from the logs, so a part of the run is repeated");
  auto snapshots = folder.snapshots();
  try {
    for (std::optional<Snapshot> to = newest; to && !is_whole();) {
      std::optional<Snapshot> from;
      if (!snapshots.empty()) {
        from = read_snapshot(snapshots.extract(std::prev(snapshots.end())).mapped(),
                             Reading::everything);
        if (!from->restart || from->restart->ledger.outputs > to->restart->ledger.outputs) break;
      }
      const RunFolder draft = folder.begin_replacement();
      if (!repeat_stretch(from, *to, draft, job)) break;
      const double direction = written.direction < 0 ? -1 : 1;
      left.diagnostics += LogFile::merge_rows(draft.diagnostics(), folder.diagnostics(), direction);
      left.events += LogFile::merge_rows(draft.events(), folder.events(), direction);
      to = std::move(from);
    }
  } catch (const InputError& error) {
    job.reporter.warning(error.what());
  }
  folder.remove_temporaries();

  const auto tell = [&](const std::filesystem::path& file, std::uint64_t rows, std::uint64_t all) {
    if (rows >= all) return;
    job.reporter.warning(
        fmt::format("{} has only {} of the {} rows that were written; a resume makes the others "
                    "again only with "
                    "the release, the hardware and the files that made them",
                    file.string(), rows, all));
  };
  tell(folder.diagnostics(), left.diagnostics, written.outputs);
  tell(folder.events(), left.events, written.events);
}

}  // namespace kickdrift
