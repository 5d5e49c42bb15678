#include "io/timed_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "io/checksum.hpp"
#include "io/tables/decimal_marks.hpp"
#include "io/timed_columns.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift {
namespace {

/// Whether the line is a row of numbers, and if so its separator.
std::optional<tables::Separator> separator_of_numbers(std::string_view line) {
  for (const tables::Separator separator : tables::separators) {
    const tables::Cells cells = tables::split(line, separator);
    const std::size_t count = tables::count_numbers(cells);
    const auto ends_in_comma = [](std::string_view cell) { return cell.ends_with(','); };
    if (std::ranges::any_of(cells, ends_in_comma)) continue;
    if (count >= 3 && 2 * count > tables::filled_width(cells)) return separator;
  }
  return std::nullopt;
}

/// The wanted numbers of each row, with the time first.
struct TimedRows {
  TimedColumns columns;
  std::vector<std::vector<double>> values;
  std::vector<std::uint64_t> lines;
};

void add_timed_row(std::string_view line, const TimedLayout& layout,
                   const tables::LineReader& lines, tables::DecimalMarks& marks, TimedRows& rows) {
  const auto refuse = [&](std::string_view problem) {
    tables::refuse(lines.source(), lines.number(), problem);
  };
  const TimedColumns& columns = rows.columns;
  const tables::Cells cells = tables::split(line, columns.separator);
  if (const std::size_t width = tables::filled_width(cells); width != columns.width) {
    refuse(fmt::format("has {} values and not {}; {}", width, columns.width, layout.expected));
  }
  std::vector<double>& values = rows.values.emplace_back();
  for (const std::size_t column : columns.of) {
    values.push_back(tables::number_in(cells[column]).value_or(NAN));
    if (!(std::abs(values.back()) < 1e60))
      refuse(tables::excerpt(cells[column]) + " is not a finite number");
    marks.note(cells[column], lines.number());
  }
  rows.lines.push_back(lines.number());
}

TimedRows read_timed_rows(const TimedLayout& layout, const std::string& bytes,
                          const std::string& source) {
  std::istringstream file(bytes);
  tables::LineReader lines(file, source);
  tables::DecimalMarks marks(source);
  std::vector<tables::HeadLine> text;
  TimedRows rows;
  while (const std::optional<std::string_view> line = lines.next()) {
    const std::optional<std::string_view> comment = tables::comment_in(*line);
    if (rows.values.empty()) {
      const auto separator = comment ? std::nullopt : separator_of_numbers(*line);
      if (!separator) {
        text.push_back(
            {std::string(comment.value_or(*line)), lines.number(), {}, comment.has_value()});
        continue;
      }
      rows.columns = timed_columns(layout, text, *line, *separator, source);
    }
    if (!comment) add_timed_row(*line, layout, lines, marks, rows);
  }
  if (rows.values.size() < 2) {
    throw InputError(fmt::format("{} has fewer than two rows; {}", source, layout.expected));
  }
  marks.finish(rows.columns.separator);
  return rows;
}

/// `row_of` takes a row's wanted numbers and its line.
template <std::size_t Width, class RowOf>
TimedTable<Width> table_of(const TimedRows& rows, const std::string& source,
                           std::string_view disorder, const RowOf& row_of) {
  TimedTable<Width> table{.time_unit = rows.columns.time_unit,
                          .value_unit = rows.columns.value_unit};
  for (std::size_t k = 0; k < rows.values.size(); ++k) {
    table.rows.push_back(row_of(rows.values[k], rows.lines[k]));
    if (k > 0 && rows.values[k][0] <= table.times.back())
      tables::refuse(source, rows.lines[k], disorder);
    table.times.push_back(rows.values[k][0]);
  }
  table.checksum =
      checksum_of({std::as_bytes(std::span(table.times)), std::as_bytes(std::span(table.rows))});
  return table;
}

}  // namespace

TimedTable<6> read_tensor_table(const std::string& bytes, const std::string& source) {
  const auto symmetric = [&](std::span<const double> values, std::uint64_t line) {
    std::array<double, 9> tensor{};
    std::ranges::copy(values.subspan(1), tensor.begin());
    const auto [xx, xy, xz, yx, yy, yz, zx, zy, zz] = tensor;
    // A tensor from differences of a simulation's forces is symmetric only roughly.
    if (std::hypot(xy - yx, xz - zx, yz - zy) >
        std::hypot(xx, yy, zz) / 2 + std::hypot(xy + yx, xz + zx, yz + zy) / 2) {
      tables::refuse(source, line,
                     fmt::format("the tensor is far from symmetric; {}", tensor_layout().expected));
    }
    return std::array{xx, yy, zz, (xy + yx) / 2, (xz + zx) / 2, (yz + zy) / 2};
  };
  return table_of<6>(read_timed_rows(tensor_layout(), bytes, source), source,
                     "the times must rise from row to row", symmetric);
}

TimedTable<3> read_trajectory_table(const std::string& bytes, const std::string& source) {
  TimedRows rows = read_timed_rows(trajectory_layout(), bytes, source);
  // An orbit that was integrated into the past is written that way.
  if (rows.values.front()[0] > rows.values.back()[0]) {
    std::ranges::reverse(rows.values);
    std::ranges::reverse(rows.lines);
  }
  return table_of<3>(rows, source, "the times must all rise, or all fall, from row to row",
                     [](std::span<const double> values, std::uint64_t /*line*/) {
                       return std::array{values[1], values[2], values[3]};
                     });
}

}  // namespace kickdrift
