#include "io/log_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <fstream>
#include <set>

#include "core/plain_file.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift {

namespace {

std::vector<std::string> cells_in(const std::string& line) {
  std::vector<std::string> cells;
  boost::split(cells, boost::trim_copy(line), [](char c) { return c == ','; });
  return cells;
}

double first_number_in(std::string_view text) {
  double number = NAN;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

double number_in(std::string_view line, std::size_t column) {
  for (; column > 0; --column) line.remove_prefix(line.find(',') + 1);
  return first_number_in(line);
}

std::size_t order_column_in(const std::string& header) {
  const std::vector<std::string> names = cells_in(header);
  const auto found = std::ranges::find(names, LogFile::order_column);
  return found == names.end() ? 0 : found - names.begin();
}

}  // namespace

std::string digits_of(double value) {
  return fmt::format("{:.17g}", std::isnan(value) ? NAN : value);  // Never "-nan".
}

LogFile::LogFile(const std::filesystem::path& path, std::string missing)
    : file_(path, O_WRONLY | O_CREAT | O_APPEND), missing_(std::move(missing)) {
  std::ifstream input(path);
  if (std::string line; std::getline(input, line)) header_ = cells_in(line);
}

void LogFile::name_columns(std::span<const Cell> cells) {
  if (!header_.empty()) return;
  for (const Cell& cell : cells) header_.push_back(cell.column);
  file_.write(fmt::format("{}\n", fmt::join(header_, ",")));
}

bool LogFile::has_column(std::string_view name) const {
  return std::ranges::find(header_, name) != header_.end();
}

void LogFile::append(std::span<const Cell> cells) {
  name_columns(cells);
  std::vector<std::string_view> row;
  for (const std::string& name : header_) {
    const auto cell = std::ranges::find(cells, name, &Cell::column);
    row.emplace_back(cell == cells.end() ? missing_ : cell->text);
  }
  file_.write(fmt::format("{}\n", fmt::join(row, ",")));
}

std::uint64_t LogFile::drop_rows_after(const std::filesystem::path& path, double time,
                                       double direction, bool is_finished) {
  if (!exists(path)) return 0;
  std::ifstream input(path, std::ios::binary);
  std::uint64_t bytes = 0;
  std::uint64_t lines = 0;
  std::size_t order = 0;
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
    if (lines == 0) {
      order = order_column_in(line);
    } else if (const double logged = number_in(line, order);
               std::isnan(logged) ? !is_finished : direction * (logged - time) > 0) {
      break;
    }
    bytes += line.size() + 1;
  }
  if (bytes != file_size(path)) resize_file(path, bytes);
  return lines == 0 ? 0 : lines - 1;
}

std::uint64_t LogFile::merge_rows(const std::filesystem::path& from,
                                  const std::filesystem::path& into, double direction) {
  const std::vector<std::string> found = lines_of_file(from);
  std::vector<std::string> lines = lines_of_file(into);
  if (found.size() < 2) return 0;
  if (lines.empty()) lines.push_back(found.front());
  if (lines.front() != found.front()) return 0;

  const std::size_t earlier_count = lines.size();
  const std::set<std::string> rows(found.begin() + 1, found.end());
  std::erase_if(lines, [&](const std::string& line) { return rows.contains(line); });
  const std::size_t order = order_column_in(found.front());
  const auto is_later = [&](const std::string& line) {
    return !(direction * (number_in(line, order) - number_in(found[1], order)) < 0);
  };
  lines.insert(std::find_if(lines.begin() + 1, lines.end(), is_later), found.begin() + 1,
               found.end());
  if (lines.size() <= earlier_count) return 0;
  publish_text(into, fmt::format("{}\n", fmt::join(lines, "\n")));
  return lines.size() - earlier_count;
}

std::vector<double> LogFile::read_column(const std::filesystem::path& path, std::string_view name) {
  std::ifstream input(path);
  std::string line;
  std::getline(input, line);
  const std::vector<std::string> names = cells_in(line);
  const auto column = std::ranges::find(names, name) - names.begin();
  std::vector<double> values;
  while (column < std::ssize(names) && std::getline(input, line)) {
    values.push_back(number_in(line, column));
  }
  return values;
}

}  // namespace kickdrift
