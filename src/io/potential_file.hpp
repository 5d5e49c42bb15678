#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/potential_table.hpp"

namespace kickdrift {

/// A potential's harmonics at the nodes of a PotentialTable.
struct PotentialGrid {
  TableAxis radial;
  TableAxis vertical;
  double outer_radius = 0;
  std::vector<int> orders;     ///< Each harmonic's m. The first is 0, and |m| never falls.
  std::vector<double> values;  ///< By harmonic, R and z. That at the very centre is not used.
  bool is_physical = false;    ///< Whether it is in pc and km/s.
};

bool is_hdf5(std::string_view bytes);

/// A file of `kickdrift.tabulate_potential`, as in docs/formats.md. Throws InputError.
PotentialGrid read_potential_grid(std::string_view bytes, const std::string& source);

/// The bytes of data/mcmillan17.hdf5.
std::string_view built_in_mcmillan17_image();

}  // namespace kickdrift
