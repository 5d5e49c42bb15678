#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/averages.hpp"
#include "analysis/binaries.hpp"
#include "core/gravity.hpp"
#include "core/run_units.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

/// The shares of the mass, in per cent, whose radii are measured.
inline constexpr std::array lagrangian_percentages{1, 5, 10, 25, 50, 75, 90};

/// What astronomers measure on a cluster at one instant, in the run's units. docs/diagnostics.md
/// has the definitions.
struct Diagnostics {
  static constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

  double total_mass = 0;
  double kinetic_energy = 0;        ///< Relative to the frame's origin.
  double potential_energy = 0;      ///< Of the stars on each other.
  double external_energy = 0;       ///< Of the stars in the external field.
  double total_energy = 0;          ///< What is conserved: all three, in the galaxy's frame.
  double virial_ratio = undefined;  ///< K / |W|, with the binaries' inner energies in both.
  Vec3 momentum;                    ///< Relative to the origin.
  Vec3 angular_momentum;            ///< About the origin.
  PhasePoint origin;

  /// The members' density centre and mean velocity, or those of all stars if there are no members.
  /// Both are relative to the origin.
  PhasePoint centre;
  double core_radius = undefined;
  double half_mass_radius = undefined;  ///< Of all stars, as are the Lagrangian radii.
  std::array<double, lagrangian_percentages.size()> lagrangian_radii{};
  double mean_mass_within_half_mass_radius = undefined;
  std::optional<double> relaxation_time;  ///< At the half-mass radius. Needs 32 stars.

  std::vector<std::uint8_t> bound;  ///< 1 for each member of the cluster.
  std::size_t bound_count = 0;
  double bound_mass = 0;
  double bound_half_mass_radius = undefined;
  std::array<double, lagrangian_percentages.size()> bound_lagrangian_radii{};
  double bound_virial_ratio = undefined;  ///< With each multiple as one body.
  std::optional<double> bound_relaxation_time;
  double velocity_dispersion = undefined;  ///< Of the members, along one axis.
  double jacobi_radius = undefined;
  double bound_binary_fraction = undefined;  ///< The share of the member bodies that are multiples.

  /// The body, a single star or a multiple of any depth, that each star belongs to. Bodies are
  /// numbered from 0 in the order of their first stars. A body's stars have the same `bound` flag.
  std::vector<std::uint32_t> body_of_star;

  std::optional<ClosestPair> closest_massive_pair;  ///< At least one of the two has mass.
  std::vector<Binary> binaries;
  double hardest_binary_kt = 0;  ///< Its binding energy over the members' kT.
};

/// Costs O(N log N). `potential` has been through `refine_potentials`. If the stars are no longer
/// finite, nor is `total_energy`, and only the sums are taken. Detached stars bind
/// nothing, and have no part in the others' potentials.
Diagnostics measure(const Particles& stars, std::span<const double> potential,
                    const Gravity& gravity, std::span<const std::uint8_t> is_detached = {});

/// K / |W| with K about the centre of mass, so that the cluster's own motion does not count.
double internal_virial_ratio(const Diagnostics& diagnostics);

struct Column {
  std::string name;
  double value;
};

/// The scalar measurements under their names in diagnostics.csv, always the same ones in the same
/// order. One that is not defined for these stars is NaN. Times are on the clock of `units`.
std::vector<Column> columns(const Diagnostics& diagnostics, RunUnits units);

}  // namespace kickdrift
