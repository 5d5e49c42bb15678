#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "core/limits.hpp"
#include "io/star_file.hpp"
#include "io/tables/rows.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift {
namespace {

/// Before the file is opened, because opening a pipe waits for its writer.
void require_plain_file(const std::filesystem::path& path) {
  const auto refuse = [&](const std::string& problem) {
    throw InputError(fmt::format("{} {}; {}", path.string(), problem, tables::expected_table));
  };
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (status.type() == std::filesystem::file_type::not_found) refuse("does not exist");
  if (error) refuse(fmt::format("cannot be read ({})", error.message()));
  if (is_directory(status)) refuse("is a directory");
  if (!is_regular_file(status)) refuse("is a pipe or a device, not a file");
  if (const auto size = file_size(path, error); !error && size > limits::table_bytes) {
    refuse(fmt::format("is larger than the limit of {} GiB", limits::table_bytes >> 30U));
  }
}

}  // namespace

StarFile read_star_table(std::istream& input, const std::string& source) {
  tables::LineReader head_lines(input, source);
  const tables::Head head = tables::read_head(head_lines);
  const auto named = tables::named_layout(head);
  const tables::Layout layout = named ? *named : tables::unnamed_layout(head);
  tables::LineReader lines(input, source);
  return tables::read_rows(lines, layout);
}

StarFile read_star_table(const std::filesystem::path& path) {
  require_plain_file(path);
  std::ifstream input(path, std::ios::binary);
  if (!input) {
    throw InputError(fmt::format("{} cannot be read ({})", path.string(),
                                 std::generic_category().message(errno)));
  }
  return read_star_table(input, path.string());
}

}  // namespace kickdrift
