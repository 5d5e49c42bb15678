#pragma once

#include "io/star_file.hpp"
#include "io/tables/layout.hpp"
#include "io/tables/lines.hpp"

namespace kickdrift::tables {

/// A snapshot holds IDs below this, so that they survive a trip through a double.
inline constexpr std::uint64_t id_limit = 1ULL << 53U;

/// Reads every star. `lines` is at the start of the table.
StarFile read_rows(LineReader& lines, const Layout& layout);

}  // namespace kickdrift::tables
