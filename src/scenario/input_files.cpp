#include "scenario/input_files.hpp"

#include <fmt/core.h>

#include "core/limits.hpp"
#include "core/plain_file.hpp"
#include "io/checksum.hpp"

namespace kickdrift {

std::uint32_t checksum_of_file(const std::filesystem::path& path) {
  std::ifstream file = open_plain_file(path, "expected a snapshot or a table", limits::table_bytes);
  return checksum_of(file);
}

void require_checksum(Section& table, std::uint32_t found, std::string_view what,
                      std::string_view key) {
  table.fallback(key, {std::int64_t{found}});
  if (table.integer(key, 0, UINT32_MAX) == found) return;
  table.refuse(key, fmt::format("{} has changed since that was written; restore it, or "
                                "remove this key for a new run",
                                what));
}

std::map<std::string, std::filesystem::path> input_files(Document scenario) {
  std::map<std::string, std::filesystem::path> files;
  const auto add = [&](const Section& table, std::string_view key) {
    if (!table.has(key)) return;
    const std::string name = table.text(key);
    files[name] = table.path(key);
  };
  add({scenario, "cluster"}, "path");
  add({scenario, "cluster"}, "catalogue");
  add({scenario, "stellar_evolution"}, "tracks");
  for (const Section& field : Section(scenario, "field").repeats()) {
    add(field, "path");
    add(field, "trajectory");
  }
  return files;
}

}  // namespace kickdrift
