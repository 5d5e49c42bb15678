#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/gravity.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

/// What astronomers measure on a cluster at one instant, in the run's units.
struct Diagnostics {
  double total_mass = 0;
  double kinetic_energy = 0;    ///< Relative to the frame's origin.
  double potential_energy = 0;  ///< Of the stars on each other.
  double external_energy = 0;   ///< Of the stars in the external field.
  double total_energy = 0;      ///< What is conserved: all three, in the galaxy's frame.
  PhasePoint centre;            ///< The density centre, relative to the origin.
  double half_mass_radius = 0;
  std::vector<std::uint8_t> bound;  ///< 1 for each member of the cluster.
};

/// Costs O(N log N). `potential` has been through `refine_potentials`.
Diagnostics measure(const Particles& stars, std::span<const double> potential,
                    const Gravity& gravity);

struct Column {
  std::string name;
  double value;
};

/// The scalar measurements under their names in diagnostics.csv, always the same ones in the same
/// order. One that is not defined for these stars is NaN.
std::vector<Column> columns(const Diagnostics& diagnostics);

}  // namespace kickdrift
