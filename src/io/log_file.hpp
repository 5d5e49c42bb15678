#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "io/publish.hpp"

namespace kickdrift {

struct Cell {
  std::string column;
  std::string text;
};

/// With all 17 of them.
std::string digits_of(double value);

/// A CSV file that a run adds rows to, in the order of time: diagnostics.csv or events.csv.
class LogFile {
 public:
  /// The first column, which also tells the file from one of the user's.
  static constexpr std::string_view time_column = "time_nbody";
  /// If a file has this column, its rows are in this order. Those with no such time come last.
  static constexpr std::string_view order_column = "logged_time_nbody";

  /// `missing` is written in a column that a row does not have.
  LogFile(const std::filesystem::path& path, std::string missing);

  /// Writes the names of these cells' columns, if the file has none yet.
  void name_columns(std::span<const Cell> cells);

  /// Writes one whole line. It follows the columns that the file has, so that a later version can
  /// add to an earlier one's file.
  void append(std::span<const Cell> cells);

  bool has_column(std::string_view name) const;
  void sync() const { file_.sync(); }

  /// Drops a line that was cut short, and every row after `time` in the run's `direction`.
  /// Rows with no time go too, unless the run `is_finished`. Returns the number that are left.
  static std::uint64_t drop_rows_after(const std::filesystem::path& path, double time,
                                       double direction, bool is_finished);

  /// Adds to the file `into` those rows of `from` that it lacks, at their time. Those of `from`
  /// followed each other. Returns how many were added, which is none if the columns differ.
  static std::uint64_t merge_rows(const std::filesystem::path& from,
                                  const std::filesystem::path& into, double direction);

  /// Empty if there is no such file or column.
  static std::vector<double> read_column(const std::filesystem::path& path, std::string_view name);

 private:
  Descriptor file_;
  std::string missing_;
  std::vector<std::string> header_;
};

}  // namespace kickdrift
