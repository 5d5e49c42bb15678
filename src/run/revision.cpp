#include "run/revision.hpp"

namespace kickdrift {

Revision revise(const Snapshot& state, const std::filesystem::path& file, const RunFolder& folder,
                std::span<const std::string> changes) {
  const Document stored(state.scenario, file.string(), file.parent_path());
  Revision revision{
      (folder.has_own_scenario() ? Document::from_file(folder.scenario()) : stored).with(changes)};
  revision.was_nested = stored.has("run.split_radius");
  revision.physics = revision.differences = revision.wanted.differences(stored);
  std::erase_if(revision.physics, [](const std::string& key) {
    return key == "run.end" || key == "run.max_energy_error" ||
           key == "run.stop_at_bound_fraction" || key.starts_with("output.");
  });
  return revision;
}

Document scenario_from(const std::filesystem::path& snapshot, Revision revision) {
  Document& document = revision.wanted;
  for (const std::string& key : revision.physics) {
    if (key.starts_with("cluster") || key == "run.start" || key == "stellar_evolution.age") {
      document.refuse(key, "a branch takes its stars and its start from the snapshot");
    }
  }
  document.erase("cluster");
  document.erase("automatic.gas_field");  // The cloud stays, as a field like any other.
  document.erase("run.start");
  document.erase("stellar_evolution.age");
  document.put("cluster.model", {"file"});
  document.put("cluster.path", {absolute(snapshot).string()});

  // What was chosen for one kind of integrator does not suit the other.
  const bool was_nested = revision.was_nested;
  if (was_nested && revision.changes("gravity.softening") && !revision.changes("run.integrator")) {
    document.erase("run.integrator");
  }
  const Value* integrator = document.find("run.integrator");
  if (was_nested != (integrator != nullptr && integrator->text() == Value{"nested"}.text())) {
    for (const char* key : {"gravity.relativity", "gravity.precision", "run.dt", "run.split_radius",
                            "run.tolerance"}) {
      if (!revision.changes(key)) document.erase(key);
    }
    if (was_nested && !revision.changes("collisions.enabled")) document.erase("collisions");
  }
  return document;
}

}  // namespace kickdrift
