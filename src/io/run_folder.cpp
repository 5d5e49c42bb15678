#include "io/run_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/plain_file.hpp"
#include "io/log_file.hpp"
#include "io/snapshot.hpp"

namespace kickdrift {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view scenario_mark = "# Written by kickdrift, with every default filled in.";
constexpr std::string_view snapshot_prefix = "snapshot_";

// The names that a replacement's folder has in turn: while it is written, while the earlier files
// are removed, and while its own move up.
constexpr const char* draft_name = ".replacement.tmp";
constexpr const char* whole_name = ".replacement";
constexpr const char* moving_name = ".replacement.moving";

std::string snapshot_name(std::uint64_t index) {
  return fmt::format("{}{:05}.hdf5", snapshot_prefix, index);
}

std::optional<std::uint64_t> snapshot_index(const std::string& name) {
  if (!name.starts_with(snapshot_prefix)) return std::nullopt;
  std::uint64_t index = 0;
  std::from_chars(name.data() + snapshot_prefix.size(), name.data() + name.size(), index);
  return name == snapshot_name(index) ? std::optional(index) : std::nullopt;
}

bool is_kept_name(std::string_view name) {
  return name.starts_with(KeptFile::prefix) && name.ends_with(KeptFile::suffix) &&
         name.size() == KeptFile::prefix.size() + 8 + KeptFile::suffix.size();
}

}  // namespace

void keep_files(const fs::path& folder, std::span<const KeptFile> kept) {
  for (const auto& [name, bytes] : kept) {
    if (!exists(folder / name)) publish_text(folder / name, *bytes);
  }
}

fs::path RunFolder::snapshot(std::uint64_t index) const { return path_ / snapshot_name(index); }

std::map<std::uint64_t, fs::path> RunFolder::snapshots() const {
  std::map<std::uint64_t, Path> found;
  if (!is_directory(path_)) return found;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    if (const auto index = snapshot_index(entry.path().filename())) found[*index] = entry.path();
  }
  return found;
}

std::vector<fs::path> RunFolder::files() const {
  std::vector<Path> found{checkpoint(), previous_checkpoint()};
  for (const auto& [index, file] : snapshots()) found.push_back(file);
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_, missing)) {
    if (is_kept_name(entry.path().filename().string())) found.push_back(entry.path());
  }
  found.insert(found.end(), {diagnostics(), events(), scenario()});
  std::erase_if(found, [](const Path& file) { return !exists(symlink_status(file)); });
  return found;
}

bool RunFolder::has_own_scenario() const {
  return is_regular_file(scenario()) && file_starts_with(scenario(), scenario_mark);
}

void RunFolder::write_scenario(std::string_view text, std::span<const KeptFile> kept) const {
  publish_text(scenario(), fmt::format("{}\n{}", scenario_mark, text));
  keep_files(path_, kept);
}

bool RunFolder::is_own(const Path& file) const {
  if (!is_regular_file(file)) return false;
  if (file == scenario()) return has_own_scenario();
  if (is_kept_name(file.filename().string())) return true;
  if (is_empty(file)) return has_own_scenario();
  if (file == diagnostics() || file == events()) {
    return file_starts_with(file, LogFile::time_column);
  }
  const FileKind kind = kind_of_file(file);
  return kind == FileKind::snapshot || (kind == FileKind::damaged_hdf5 && has_own_scenario());
}

void RunFolder::require_free(bool overwrite, const Path& input) const {
  if (exists(path_) && !is_directory(path_)) {
    throw InputError(fmt::format("{} is a file, but a run needs a folder", path_.string()));
  }
  for (const Path& file : files()) {
    if (!is_own(file)) {
      throw InputError(fmt::format(
          "{} is in the way, and kickdrift did not write it; move it, or choose another folder "
          "with -o",
          file.string()));
    }
    if (!overwrite) {
      throw InputError(fmt::format(
          "{0} already holds a run; continue it with `kickdrift resume {0}`, replace it with "
          "--overwrite, or choose another folder with -o",
          path_.string()));
    }
    if (!input.empty() && exists(input) && equivalent(file, input)) {
      throw InputError(
          fmt::format("{} holds this run's stars, and --overwrite would remove it; choose another "
                      "folder with -o",
                      file.string()));
    }
  }
}

void RunFolder::lock() {
  if (lock_) return;
  std::error_code error;
  create_directories(path_, error);
  if (error) throw MachineError(fmt::format("cannot make {}: {}", path_.string(), error.message()));
  if (!lock_.emplace(path_ / ".lock", O_WRONLY | O_CREAT).try_lock()) {
    throw InputError(fmt::format("another kickdrift process is writing to {}, and holds its lock",
                                 path_.string()));
  }
  finish_replacement();
}

RunFolder RunFolder::draft() const { return RunFolder(path_ / draft_name); }

RunFolder RunFolder::begin_replacement() const {
  remove_temporaries();
  std::error_code error;
  create_directory(draft().path(), error);
  if (error)
    throw MachineError(fmt::format("cannot write in {}: {}", path_.string(), error.message()));
  return draft();
}

void RunFolder::commit_replacement() const {
  rename(path_ / draft_name, path_ / whole_name);
  finish_replacement();
}

void RunFolder::finish_replacement() const {
  const auto sync = [&] { Descriptor(path_, O_RDONLY).sync(); };
  if (exists(path_ / whole_name)) {
    sync();
    clear();
    rename(path_ / whole_name, path_ / moving_name);
  }
  if (!exists(path_ / moving_name)) return;
  sync();
  for (const Path& file : RunFolder(path_ / moving_name).files()) {
    rename(file, path_ / file.filename());
  }
  remove(path_ / moving_name);
  sync();
}

bool RunFolder::holds_run() const {
  return !files().empty() || exists(path_ / whole_name) || exists(path_ / moving_name);
}

void RunFolder::clear() const {
  for (const Path& file : files()) remove(file);
  remove_temporaries();
}

void RunFolder::remove_temporaries() const {
  remove_all(path_ / draft_name);
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    const std::string hidden = entry.path().stem();
    if (entry.path().extension() != ".tmp" || !hidden.starts_with('.')) continue;
    const std::string name = hidden.substr(1);
    if (snapshot_index(name) || is_kept_name(name) || path_ / name == checkpoint() ||
        path_ / name == scenario()) {
      remove(entry.path());
    }
  }
}

fs::path RunFolder::set_aside(const std::vector<Path>& files) const {
  Path aside;
  int number = 0;
  do {
    aside = path_ / "set_aside" / std::to_string(++number);
  } while (!create_directories(aside));
  for (const Path& file : files) rename(file, aside / file.filename());
  return aside;
}

}  // namespace kickdrift
