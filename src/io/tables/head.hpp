#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/tables/cells.hpp"
#include "io/tables/lines.hpp"

namespace kickdrift::tables {

/// A line that has been split in the way that makes the most of it.
struct HeadLine {
  std::string text;  ///< Without any comment sign.
  std::uint64_t number = 0;
  Separator separator = Separator::blanks;
  bool is_comment = false;

  Cells cells() const { return split(text, separator); }
};

/// The start of a table, which is enough to tell its layout.
struct Head {
  std::string source;
  std::optional<HeadLine> names;  ///< The last line above the rows that may name the columns.
  std::optional<HeadLine> title;  ///< The last other text above them.
  std::vector<HeadLine> rows;     ///< The first few lines of numbers, and at least one.
};

Head read_head(LineReader& lines);

/// The cells of a line of names. Where blanks separate them, a unit in brackets stays with its name
/// and a leading label, as in "columns: m x y", is dropped.
Cells split_names(std::string_view text, Separator separator);

}  // namespace kickdrift::tables
