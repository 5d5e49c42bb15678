// Tables with a row for each time. docs/fields.md has their formats.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace kickdrift {

/// In the file's own units.
template <std::size_t Width>
struct TimedTable {
  std::vector<double> times;  ///< At least two, ascending.
  std::vector<std::array<double, Width>> rows;
  std::uint32_t checksum = 0;  ///< Of those numbers.

  /// The units that the header gives, if any: "Gyr" for t_Gyr, and for a tensor's [1/Gyr^2].
  std::string time_unit;
  std::string value_unit;
};

/// xx, yy, zz, xy, xz and yz. Both readers throw InputError, naming the line and the cause.
TimedTable<6> read_tensor_table(const std::string& bytes, const std::string& source);

/// x, y and z. The file's times may fall.
TimedTable<3> read_trajectory_table(const std::string& bytes, const std::string& source);

}  // namespace kickdrift
