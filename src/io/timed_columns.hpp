#pragma once

#include <span>

#include "io/tables/head.hpp"

namespace kickdrift {

struct TimedName {
  std::string name;  ///< Empty if the column is of no use.
  std::string unit;
};

/// A kind of table with a row for each time.
struct TimedLayout {
  std::string_view expected;
  std::vector<std::string> wanted;  ///< "time" and the others, in their order without a header.
  std::size_t optional_width = 0;   ///< So many more may follow them there.
  TimedName (*name_in)(std::string_view cell);
  std::string (*unit_in)(std::string_view text);  ///< Of any column but the time.
};

const TimedLayout& tensor_layout();
const TimedLayout& trajectory_layout();

/// Where the wanted columns are in a row.
struct TimedColumns {
  tables::Separator separator{};
  std::size_t width = 0;
  std::vector<std::size_t> of;
  std::string time_unit;  ///< As in TimedTable.
  std::string value_unit;
};

/// From the `text` above the first `row`. The usual order is assumed only if no line looks like
/// names. Throws InputError.
TimedColumns timed_columns(const TimedLayout& layout, std::span<const tables::HeadLine> text,
                           std::string_view row, tables::Separator separator,
                           const std::string& source);

}  // namespace kickdrift
