#pragma once

#include <memory>

#include "io/potential_file.hpp"

namespace kickdrift::fields {

/// A table with all its harmonics, and the array that it reads.
struct FittedTable {
  PotentialTable table;
  std::shared_ptr<const std::vector<double>> numbers;
};

/// The splines through the grid's values, with those multiplied by these two units.
FittedTable fit_table(const PotentialGrid& grid, double length_unit = 1, double velocity_unit = 1);

}  // namespace kickdrift::fields
