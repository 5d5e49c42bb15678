#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "io/publish.hpp"

namespace kickdrift {

/// diagnostics.csv, open for more rows.
class DiagnosticsFile {
 public:
  /// The first column, which also tells the file from one of the user's.
  static constexpr std::string_view time_column = "time_nbody";

  explicit DiagnosticsFile(const std::filesystem::path& path);

  /// Writes one whole line. The names go first if the file is empty. If it already has other names,
  /// the row follows those, so that a later version can add to an earlier one's file.
  void append(std::span<const std::string> names, std::span<const double> values);

  void sync() const { file_.sync(); }

  /// Drops a line that was cut short, and every row after `time` in the run's `direction`.
  /// Returns the number of rows that are left.
  static std::uint64_t drop_rows_after(const std::filesystem::path& path, double time,
                                       double direction);

 private:
  Descriptor file_;
  std::vector<std::string> header_;
};

}  // namespace kickdrift
