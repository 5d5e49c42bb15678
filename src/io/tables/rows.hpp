#pragma once

#include "io/star_file.hpp"
#include "io/tables/layout.hpp"
#include "io/tables/lines.hpp"

namespace kickdrift::tables {

/// Reads every star. `lines` is at the start of the table.
StarFile read_rows(LineReader& lines, const Layout& layout);

}  // namespace kickdrift::tables
