#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "io/tables/cells.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/head.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift::tables {

/// How to read a table's rows, and what its header said.
struct Layout {
  std::string format;
  std::uint64_t first_row_line = 0;
  Separator separator = Separator::blanks;
  std::size_t width = 0;
  std::array<std::optional<std::size_t>, quantity::names.size()> column_of;

  /// Whether it was only the first row's look that made a column the IDs.
  bool ids_assumed = false;

  std::optional<double> stated_count;
  std::optional<double> time;
  PhasePoint origin;
};

/// The layout that a line of column names gives, if the head has one that is more than a remark.
std::optional<Layout> named_layout(const Head& head);

/// The layout of another code's table, known by the numbers above it and by its width.
Layout unnamed_layout(const Head& head);

}  // namespace kickdrift::tables
