#include "run/inspect.hpp"

#include "analysis/spatial_order.hpp"
#include "core/limits.hpp"
#include "io/run_folder.hpp"
#include "io/star_file.hpp"
#include "scenario/field_keys.hpp"

namespace kickdrift {
namespace {

std::filesystem::path newest_snapshot(const std::filesystem::path& folder) {
  const auto snapshots = RunFolder(folder).snapshots();
  if (snapshots.empty()) throw InputError(folder.string() + " is a folder that holds no snapshots");
  return snapshots.rbegin()->second;
}

Gravity gravity_of(Inspection& found) {
  const Snapshot& snapshot = found.loaded.snapshot;
  Gravity gravity{.constant = snapshot.units.gravitational_constant(),
                  .softening = snapshot.softening};
  try {
    Document document(snapshot.scenario, "its scenario", found.file.parent_path());
    Gravity whole = gravity;
    StatedField(document, snapshot.units)
        .add_to(whole, {snapshot.units, snapshot.henon}, snapshot.units.from_clock(snapshot.time));
    return whole;
  } catch (const InputError& error) {
    // Other programs, and later releases, may write this format with scenarios of their own.
    found.loaded.warnings.push_back(found.file.string() +
                                    " is measured without any external field: " + error.what());
    return gravity;
  }
}

}  // namespace

Inspection inspect(const std::filesystem::path& path, const std::optional<FileUnits>& units,
                   const std::optional<std::string>& columns, const Summing& summing, Order order) {
  std::error_code ignored;
  Inspection result{is_directory(path, ignored) ? newest_snapshot(path) : path};
  result.loaded = load_stars(result.file, units, "--units", columns);
  Snapshot& snapshot = result.loaded.snapshot;
  validate_stars(snapshot.stars, result.file.string(), snapshot.softening > 0);
  if (order == Order::any && snapshot.stars.size() > limits::exact_energy_stars) {
    snapshot.stars = in_spatial_order(snapshot.stars);
  }
  const Gravity gravity = gravity_of(result);
  result.measurement = measure_stars(snapshot.stars, gravity, summing);
  return result;
}

}  // namespace kickdrift
