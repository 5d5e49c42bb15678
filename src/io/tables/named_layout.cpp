#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/tables/layout.hpp"

namespace kickdrift::tables {
namespace {

using Understood = std::vector<std::optional<ColumnName>>;

/// The column that holds a quantity. A strong name beats a weak one, and equals are ambiguous.
std::optional<std::size_t> find_column(const Head& head, const Cells& names,
                                       const Understood& understood, std::size_t wanted) {
  for (const bool weak : {false, true}) {
    std::optional<std::size_t> found;
    for (std::size_t k = 0; k < names.size(); ++k) {
      const auto& name = understood[k];
      if (!name || name->quantity != wanted || name->weak != weak) continue;
      if (found) {
        refuse(head.source, head.names->number,
               fmt::format("both {} (column {}) and {} (column {}) could be the {}; rename one",
                           excerpt(unquoted(names[*found])), *found + 1,
                           excerpt(unquoted(names[k])), k + 1, quantity::names[wanted]));
      }
      found = k;
    }
    if (found) return found;
  }
  return std::nullopt;
}

void require_columns(const Head& head, const Layout& layout) {
  std::vector<std::string_view> missing;
  for (std::size_t k = 0; k < quantity::required; ++k) {
    if (!layout.column_of[k]) missing.push_back(quantity::names[k]);
  }
  if (missing.empty()) return;
  refuse(head.source, head.names->number,
         fmt::format("no column for {} among {}; expected columns named mass, x, y, z, vx, vy, vz",
                     fmt::join(missing, ", "), excerpt(head.names->text)));
}

void require_one_unit(const Head& head, const Cells& names, const Understood& understood,
                      const Layout& layout, std::size_t vector) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t a = *layout.column_of[vector + axis];
    const std::size_t b = *layout.column_of[vector + (axis + 1) % 3];
    const std::string& first = understood[a]->unit;
    const std::string& second = understood[b]->unit;
    if (first.empty() || second.empty() || first == second) continue;
    refuse(head.source, head.names->number,
           fmt::format("{} and {} have different units; a vector's parts must share one",
                       excerpt(unquoted(names[a])), excerpt(unquoted(names[b]))));
  }
}

Layout layout_from(const Head& head, const Cells& names, Separator separator) {
  Layout layout{.format = "table with named columns",
                .first_row_line = head.rows.front().number,
                .separator = separator,
                .width = names.size()};
  Understood understood(names.size());
  std::ranges::transform(names, understood.begin(), understand_name);
  for (std::size_t k = 0; k < layout.column_of.size(); ++k) {
    layout.column_of[k] = find_column(head, names, understood, k);
  }
  require_columns(head, layout);
  require_one_unit(head, names, understood, layout, quantity::position);
  require_one_unit(head, names, understood, layout, quantity::velocity);
  return layout;
}

/// A separator that gives the first row `width` cells: that of the names, or else the row's own.
std::optional<Separator> fitting_separator(const Head& head, std::size_t width) {
  const HeadLine& row = head.rows.front();
  for (const Separator separator : {head.names->separator, row.separator}) {
    const Cells cells = split(row.text, separator);
    if (cells.size() >= width && filled_width(cells) <= width) return separator;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Layout> named_layout(const Head& head) {
  if (!head.names) return std::nullopt;
  Cells names = split_names(head.names->text, head.names->separator);
  names.resize(filled_width(names));

  // McLuster's long header goes on to a second mass and a metallicity Z.
  if (names.size() >= quantity::required && names[0] == "Mass_[Msun]" && names[1] == "x_[pc]" &&
      head.names->is_comment) {
    names.resize(quantity::required);
    Layout layout = layout_from(head, names, head.rows.front().separator);
    layout.format = "McLuster table";
    layout.width = std::max(names.size(), filled_width(head.rows.front().cells()));
    return layout;
  }
  if (const auto separator = fitting_separator(head, names.size())) {
    return layout_from(head, names, *separator);
  }

  // A remark such as "in the order x y z vx vy vz m" counts if it accounts for every column.
  Cells known = split_names(head.names->text, Separator::blanks_or_commas);
  const std::size_t others = std::erase_if(known, [](auto name) { return !understand_name(name); });
  if (head.names->is_comment && others > 0) {
    const auto separator = fitting_separator(head, known.size());
    return separator ? std::optional(layout_from(head, known, *separator)) : std::nullopt;
  }
  // Reading the first row will report that it does not fit.
  const bool same_separator = split(head.rows.front().text, head.names->separator).size() > 1;
  return layout_from(head, names,
                     same_separator ? head.names->separator : head.rows.front().separator);
}

}  // namespace kickdrift::tables
