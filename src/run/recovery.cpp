#include "run/recovery.hpp"

#include <limits>

namespace kickdrift {
namespace {

std::optional<Snapshot> read_if_whole(const std::filesystem::path& file, Recovery& recovery) {
  try {
    Snapshot snapshot = read_snapshot(file, Reading::everything);
    if (snapshot.restart) return snapshot;
    recovery.faults.push_back(file.string() + " holds stars but no restart state");
  } catch (const DamagedFile& error) {
    recovery.faults.emplace_back(error.what());
  }
  recovery.unusable.push_back(file);
  return std::nullopt;
}

auto progress_of(const Snapshot& state) {
  return std::pair(state.restart->ledger.outputs, state.restart->ledger.steps_taken);
}

}  // namespace

Recovery recover(const RunFolder& folder) {
  Recovery recovery;
  std::uint64_t first_damaged = std::numeric_limits<std::uint64_t>::max();
  const auto snapshots = folder.snapshots();
  for (auto newest = snapshots.rbegin(); newest != snapshots.rend() && !recovery.state; ++newest) {
    recovery.state = read_if_whole(newest->second, recovery);
    recovery.source = newest->second;
    if (!recovery.state) first_damaged = newest->first;
  }
  for (const auto& file : {folder.checkpoint(), folder.previous_checkpoint()}) {
    std::optional<Snapshot> state = exists(file) ? read_if_whole(file, recovery) : std::nullopt;
    if (!state) continue;
    if (recovery.state && state->restart->ledger.snapshots > first_damaged) {
      recovery.unusable.push_back(file);
      continue;
    }
    if (!recovery.state || progress_of(*state) >= progress_of(*recovery.state)) {
      recovery.state = std::move(state);
      recovery.source = file;
    }
    break;
  }
  return recovery;
}

}  // namespace kickdrift
