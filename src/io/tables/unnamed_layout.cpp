#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <span>

#include "io/tables/layout.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift::tables {
namespace {

using Numbers = std::vector<double>;

std::size_t empty_cells_in_front(const Cells& cells) {
  return std::ranges::find_if(cells, [](auto cell) { return !cell.empty(); }) - cells.begin();
}

/// From the first filled cell to the last, with NaN for one that is not a number.
Numbers numbers_of(const HeadLine& line) {
  const Cells cells = line.cells();
  Numbers numbers;
  for (std::size_t k = empty_cells_in_front(cells); k < filled_width(cells); ++k) {
    numbers.push_back(number_in(cells[k]).value_or(std::numeric_limits<double>::quiet_NaN()));
  }
  return numbers;
}

std::vector<Numbers> numbers_of(const Head& head) {
  std::vector<Numbers> rows;
  for (const HeadLine& row : head.rows) rows.push_back(numbers_of(row));
  return rows;
}

/// NBODY6's options stand in rows of ten integers, below a short first line.
bool is_control_card(std::span<const Numbers> rows) {
  const auto options = [](const Numbers& row) {
    return row.size() == 10 && std::ranges::all_of(row, is_whole);
  };
  return rows.front().size() < quantity::required && std::ranges::count_if(rows, options) >= 3;
}

/// PeTar's stellar evolution puts 4 or 14 columns before the ID, and its external potential adds
/// one after it.
std::optional<std::size_t> petar_id_column(std::size_t width) {
  for (const std::size_t added : {0, 4, 14}) {
    if (width == 20 + added || width == 21 + added) return 9 + added;
  }
  return std::nullopt;
}

void place_columns(const Head& head, const HeadLine& row, const Numbers& numbers, Layout& layout) {
  if (numbers.size() < quantity::required) {
    refuse(head.source, row.number,
           fmt::format("expected 7 columns (m x y z vx vy vz) or 8 (an ID first), but found {}{}",
                       numbers.size(),
                       numbers.size() < 6 ? "; if this line is no star, put # before it" : ""));
  }
  const bool whole_first = is_whole(numbers.front());
  if (whole_first && numbers.size() > 8 && !petar_id_column(numbers.size())) {
    refuse(head.source, row.number,
           fmt::format("the first of {} columns could be an ID or a mass; {}", numbers.size(),
                       name_them));
  }
  std::size_t column = empty_cells_in_front(row.cells());
  layout.first_row_line = row.number;
  layout.separator = row.separator;
  layout.width = column + numbers.size();
  const bool has_ids = whole_first && numbers.size() == 8;
  layout.order_assumed = layout.format.empty();
  layout.ids_assumed = has_ids && layout.order_assumed;
  for (const std::size_t known : {quantity::id, quantity::stellar_type}) {
    if (auto& place = layout.column_of[known]) *place += column;
  }
  if (has_ids) layout.column_of[quantity::id] = column++;
  for (std::size_t k = 0; k < quantity::required; ++k) layout.column_of[k] = column++;

  if (!layout.format.empty()) return;
  layout.format = layout.ids_assumed ? "table of id m x y z vx vy vz (NBabel)"
                                     : "table of m x y z vx vy vz (NBODY6, McLuster)";
  if (!layout.ids_assumed && numbers.size() > quantity::required) {
    layout.format += ", with further columns ignored";
  }
}

}  // namespace

std::size_t read_header(const Head& head, Layout& layout) {
  const std::vector<Numbers> rows = numbers_of(head);
  const auto holds_star = [&](std::size_t k) {
    return k < rows.size() && rows[k].size() >= quantity::required;
  };
  const Numbers& first = rows.front();
  if (!std::ranges::all_of(first, [](double number) { return std::isfinite(number); })) return 0;

  if (holds_star(1) && petar_id_column(rows[1].size()) &&
      (first.size() == 3 || first.size() == 9)) {
    layout.format = "PeTar snapshot";
    layout.stated_count = first[1];
    layout.time = first[2];
    if (first.size() == 9) {
      layout.origin = {{first[3], first[4], first[5]}, {first[6], first[7], first[8]}};
    }
    layout.column_of[quantity::id] = petar_id_column(rows[1].size());
    if (rows[1].size() >= 34) layout.column_of[quantity::stellar_type] = 12;
    return 1;
  }
  // A count and a time, on one line or on two.
  const bool has_two_lines = first.size() == 1 && holds_star(2) && rows[1].size() == 1;
  const Numbers pair = has_two_lines ? Numbers{first[0], rows[1][0]} : first;
  if (pair.size() == 2 && (has_two_lines || holds_star(1)) && std::isfinite(pair[1]) &&
      std::ranges::any_of(pair, is_whole)) {
    const std::size_t count = is_whole(pair[0]) && pair[0] > 0 ? 0 : 1;
    layout.stated_count = pair[count];
    layout.time = pair[1 - count];
    layout.time_may_be_count = true;
    return has_two_lines ? 2 : 1;
  }
  if (first.size() != 1 || !is_whole(first[0])) return 0;
  if (holds_star(3) && rows[1].size() == 1 && rows[2].size() == 1 && std::isfinite(rows[2][0])) {
    layout.format = "ph4 or phi-GPU table";
    layout.stated_count = rows[1][0];
    layout.time = rows[2][0];
    return 3;
  }
  if (!holds_star(1)) return 0;
  layout.stated_count = first[0];
  return 1;
}

bool counts_columns(const HeadLine& row) {
  const Numbers numbers = numbers_of(row);
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    if (numbers[k] != k) return false;
  }
  return row.text.find('.') == std::string::npos;
}

Layout unnamed_layout(const Head& head) {
  const std::vector<Numbers> rows = numbers_of(head);
  if (is_control_card(rows)) {
    throw InputError(fmt::format(
        "{} is an NBODY6 control card, whose stars are in the dat.10 or fort.10 beside it; {}",
        head.source, expected_table));
  }
  Layout layout;
  const std::size_t first = read_header(head, layout);
  place_columns(head, head.rows[first], rows[first], layout);
  if (const HeadLine& row = head.rows[first]; counts_columns(row)) {
    refuse(head.source, row.number,
           fmt::format("{} looks like names of columns, but not known ones; {}", excerpt(row.text),
                       name_them));
  }
  return layout;
}

}  // namespace kickdrift::tables
