#include "io/diagnostics_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <fstream>

#include "kickdrift/error.hpp"

namespace kickdrift {

DiagnosticsFile::DiagnosticsFile(const std::filesystem::path& path)
    : file_(path, O_WRONLY | O_CREAT | O_APPEND) {
  std::ifstream input(path);
  if (std::string line; std::getline(input, line)) {
    boost::split(header_, boost::trim_copy(line), [](char c) { return c == ','; });
  }
}

void DiagnosticsFile::append(std::span<const std::string> names, std::span<const double> values) {
  if (header_.empty()) {
    header_.assign(names.begin(), names.end());
    file_.write(fmt::format("{}\n", fmt::join(names, ",")));
  }
  std::vector<double> row;
  for (const std::string& name : header_) {
    const auto column = std::ranges::find(names, name);
    const double value = column == names.end() ? NAN : values[column - names.begin()];
    row.push_back(std::isnan(value) ? NAN : value);  // Never "-nan".
  }
  file_.write(fmt::format("{:.17g}\n", fmt::join(row, ",")));
}

std::uint64_t DiagnosticsFile::drop_rows_after(const std::filesystem::path& path, double time,
                                               double direction) {
  if (!exists(path)) return 0;
  std::ifstream input(path, std::ios::binary);
  std::uint64_t bytes = 0;
  std::uint64_t lines = 0;
  for (std::string line; std::getline(input, line) && !input.eof(); ++lines) {
    double row_time = 0;
    const char* end = std::from_chars(line.data(), line.data() + line.size(), row_time).ptr;
    const bool as_written = lines == 0 ? line.starts_with(fmt::format("{},", time_column))
                                       : end != line.data() && *end == ',';
    // A power cut can leave zeros where the last rows were.
    if (!as_written && line.starts_with('\0')) break;
    if (!as_written) {
      throw InputError(fmt::format(
          "{}:{}: this line is not as kickdrift wrote it; restore the file, or move it away",
          path.string(), lines + 1));
    }
    if (lines > 0 && direction * (row_time - time) > 0) break;
    bytes += line.size() + 1;
  }
  if (bytes != file_size(path)) resize_file(path, bytes);
  return lines == 0 ? 0 : lines - 1;
}

}  // namespace kickdrift
