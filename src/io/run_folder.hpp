#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "io/kept_file.hpp"
#include "io/publish.hpp"

namespace kickdrift {

/// The files of one run, and the care that nothing else in their folder is touched.
class RunFolder {
 public:
  using Path = std::filesystem::path;

  explicit RunFolder(Path path) : path_(std::move(path)) {}

  const Path& path() const { return path_; }
  Path snapshot(std::uint64_t index) const;
  Path checkpoint() const { return path_ / "checkpoint.hdf5"; }
  Path previous_checkpoint() const { return path_ / "checkpoint_previous.hdf5"; }
  Path diagnostics() const { return path_ / "diagnostics.csv"; }
  Path events() const { return path_ / "events.csv"; }
  Path scenario() const { return path_ / "scenario.toml"; }

  /// The snapshots that are there, by index.
  std::map<std::uint64_t, Path> snapshots() const;

  /// Every file there that has one of a run's names, whoever wrote it.
  std::vector<Path> files() const;

  /// Whether there are such files, or a replacement of them that `lock` would complete.
  bool holds_run() const;

  /// Whether scenario.toml is there, and is one that a run wrote.
  bool has_own_scenario() const;
  /// With the copies of the files that its fields read.
  void write_scenario(std::string_view text, std::span<const KeptFile> kept) const;

  /// Throws InputError unless a new run can write here. With `overwrite` it may replace an earlier
  /// run's files, but never `input`, or a file that kickdrift did not write.
  void require_free(bool overwrite, const Path& input = {}) const;

  /// Makes the folder if need be, and keeps other processes out for as long as this object lives.
  /// It finishes a replacement that was cut short after its commit.
  void lock();

  /// Removes the earlier run's files.
  void clear() const;

  /// A hidden folder within this one, for the files that are to replace the run's.
  RunFolder draft() const;

  /// Makes the draft, empty, and returns it.
  RunFolder begin_replacement() const;

  /// Puts the draft's files, which are whole, in the place of the run's. If the process is killed,
  /// either the earlier run is untouched, or the next `lock` completes the work.
  void commit_replacement() const;

  /// Removes what a write that was cut short left.
  void remove_temporaries() const;

  /// Moves files to a new folder under set_aside, and returns it.
  Path set_aside(const std::vector<Path>& files) const;

 private:
  bool is_own(const Path& file) const;
  void finish_replacement() const;

  Path path_;
  std::optional<Descriptor> lock_;
};

/// Writes those that the folder lacks.
void keep_files(const std::filesystem::path& folder, std::span<const KeptFile> kept);

}  // namespace kickdrift
