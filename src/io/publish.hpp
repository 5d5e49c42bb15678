#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

// Files that appear whole or not at all, even if the process is killed or the power fails.
namespace kickdrift {

/// An open file. Its functions throw MachineError, naming the file and the system's reason.
class Descriptor {
 public:
  /// `flags` are those of open(2).
  Descriptor(std::filesystem::path path, int flags);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  void write(std::string_view bytes) const;
  void sync() const;

  /// False if another process holds the lock. The system frees it when this one ends in any way.
  bool try_lock() const;

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  int number_;
};

using WriteFile = std::function<void(const std::filesystem::path& temporary)>;

/// Has `write` make a hidden file beside `path`, and then renames it. If `previous` is given, what
/// was at `path` moves there. After a failure, nothing has changed.
void publish(const std::filesystem::path& path, const WriteFile& write,
             const std::filesystem::path& previous = {});

void publish_text(const std::filesystem::path& path, std::string_view text);

}  // namespace kickdrift
