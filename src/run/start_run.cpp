#include "run/leader.hpp"
#include "run/runs.hpp"

namespace kickdrift {
namespace {

std::filesystem::path star_file_of(Document document) {
  const Section cluster(document, "cluster");
  return cluster.has("path") ? cluster.path("path") : std::filesystem::path{};
}

}  // namespace

RunStatus start_run(const Document& document, RunFolder& folder, bool overwrite,
                    const Workplace& workplace) {
  Team& team = *workplace.hardware.team;
  const std::filesystem::path input = star_file_of(document);
  on_leader(team, [&] {
    if (folder.has_own_scenario()) folder.lock();
    folder.require_free(overwrite, input);
  });
  const Setup setup = set_up(document, workplace.hardware);
  Evolution evolution(setup, workplace.hardware);
  on_leader(team, [&] {
    folder.lock();
    folder.require_free(overwrite, input);  // Another process may have come and gone meanwhile.
    folder.clear();
  });
  return evolve(setup, evolution, folder, workplace);
}

}  // namespace kickdrift
