#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/tables/words.hpp"

namespace kickdrift::tables {

/// What a column can hold. The parts of a vector follow each other.
namespace quantity {
inline constexpr std::size_t mass = 0;
inline constexpr std::size_t position = 1;
inline constexpr std::size_t velocity = 4;
inline constexpr std::size_t required = 7;  ///< The number of those that every table has.
inline constexpr std::size_t position_low = 7;
inline constexpr std::size_t origin_position = 10;
inline constexpr std::size_t origin_velocity = 13;
inline constexpr std::size_t id = 16;
inline constexpr std::size_t component = 17;
inline constexpr std::size_t stellar_type = 18;
inline constexpr std::size_t time = 19;  ///< Only watched, to see that it is one.

/// As format_csv writes them.
inline constexpr std::array<std::string_view, 20> names{
    "mass",      "x",         "y",     "z",         "vx",           "vy",       "vz",
    "x_low",     "y_low",     "z_low", "origin_x",  "origin_y",     "origin_z", "origin_vx",
    "origin_vy", "origin_vz", "id",    "component", "stellar_type", "time"};
}  // namespace quantity

/// Any name of the list, also one that only kickdrift import has a use for.
struct ListedName : Meaning {
  std::string unit;  ///< As the list has it, or else its letters and digits alone.
};

/// Understands any case, the usual other names, and a unit after the name.
std::optional<ListedName> listed_name(std::string_view cell);

struct ColumnName {
  std::size_t quantity;
  std::string unit;
  int rank;  ///< V has 1, and so yields to a column named vy.
};

/// The same, for the quantities above.
std::optional<ColumnName> understand_name(std::string_view cell);

/// Whether one of the cells is a name of `key`, such as "ra".
bool has_name(std::span<const std::string_view> cells, std::string_view key);

/// Whether this is a word such as "Total", which marks a row that is not a star. "Average" may as
/// well be a grade, and counts only if the cell `is_first` in its row.
bool labels_summary(std::string_view cell, bool is_first);

}  // namespace kickdrift::tables
