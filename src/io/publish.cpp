#include "io/publish.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "io/hdf5.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void cannot_write(const fs::path& path, std::string_view cause) {
  throw MachineError(fmt::format("cannot write {}: {}", path.string(), cause));
}

/// Removes what a failed write left.
struct TemporaryFile {
  fs::path path;

  ~TemporaryFile() { ::unlink(path.c_str()); }
};

}  // namespace

Descriptor::Descriptor(fs::path path, int flags)
    : path_(std::move(path)), number_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (number_ < 0) fail();
}

Descriptor::~Descriptor() { ::close(number_); }

void Descriptor::fail() const { cannot_write(path_, std::generic_category().message(errno)); }

void Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(number_, bytes.data(), bytes.size());
    if (written < 0) fail();
    bytes.remove_prefix(written);
  }
}

void Descriptor::sync() const {
  if (::fsync(number_) != 0 && errno != EINVAL)
    fail();  // EINVAL: it is nothing that can be synced.
}

bool Descriptor::try_lock() const {
  if (::flock(number_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) fail();
  return false;
}

void publish(const fs::path& path, const WriteFile& write, const fs::path& previous) {
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  const TemporaryFile temporary{folder / fmt::format(".{}.tmp", path.filename().string())};
  try {
    write(temporary.path);
    Descriptor(temporary.path, O_RDONLY).sync();
    if (!previous.empty() && exists(path)) rename(path, previous);
    rename(temporary.path, path);
  } catch (const hdf5::Error& error) {
    cannot_write(path, error.what());
  } catch (const fs::filesystem_error& error) {
    cannot_write(path, error.code().message());
  }
  Descriptor(folder, O_RDONLY).sync();
}

void publish_text(const fs::path& path, std::string_view text) {
  publish(path, [&](const fs::path& temporary) {
    Descriptor(temporary, O_WRONLY | O_CREAT | O_TRUNC).write(text);
  });
}

}  // namespace kickdrift
