#include "run/leader.hpp"
#include "run/recorder.hpp"
#include "run/runs.hpp"

namespace kickdrift {
namespace {

std::filesystem::path star_file_of(Document document) {
  const Section cluster(document, "cluster");
  return cluster.has("path") ? cluster.path("path") : std::filesystem::path{};
}

/// Writes the start of the run beside the earlier one, and only then puts it in its place.
Snapshot replace_earlier_run(Run& run, const RunFolder& folder, Team& team) {
  const RunFolder draft = folder.draft();
  try {
    on_leader(team, [&] {
      folder.begin_replacement().write_scenario(run.setup().scenario,
                                                run.setup().settings.field_files);
    });
    Recorder recorder(run, draft, team, {});
    recorder.record(run.advance(0).value());
    on_leader(team, [&] { folder.commit_replacement(); });
    return recorder.last_output();
  } catch (...) {
    if (is_leader(team)) folder.remove_temporaries();
    throw;
  }
}

}  // namespace

RunStatus start_run(const Document& document, RunFolder& folder, bool overwrite, const Job& job) {
  Team& team = *job.hardware.team;
  const std::filesystem::path input = star_file_of(document);
  on_leader(team, [&] {
    if (folder.has_own_scenario()) folder.lock();
    folder.require_free(overwrite, input);
  });
  Run run(set_up(document, job.hardware, &job.reporter), job.hardware);
  on_leader(team, [&] {
    folder.lock();
    folder.require_free(overwrite, input);  // Another process may have come and gone meanwhile.
    folder.remove_temporaries();
  });
  if (!anyone(team, is_leader(team) && !folder.files().empty())) return evolve(run, folder, job);
  return evolve(run, folder, job, replace_earlier_run(run, folder, team));
}

}  // namespace kickdrift
