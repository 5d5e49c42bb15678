#pragma once

#include <span>
#include <vector>

#include "analysis/neighbours.hpp"
#include "core/gravity.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

struct Binary {
  std::size_t first;  ///< Rows, with first < second.
  std::size_t second;
  double semi_major_axis;
  double eccentricity;
  double binding_energy;  ///< G m1 m2 / 2a, which is positive.
};

/// Pairs that are bound to each other more tightly than to any other neighbour, whose orbit the
/// other neighbours hardly disturb, and that are wider than the softening. Ordered by `first`.
std::vector<Binary> find_binaries(const Particles& stars, const Neighbours& neighbours,
                                  const Gravity& gravity);

/// A cluster seen as single stars and as the centres of mass of its binaries.
struct Systems {
  Particles bodies;               ///< Only masses, positions and velocities.
  std::vector<double> potential;  ///< Per unit mass, due to the other bodies.
  std::vector<std::uint32_t> body_of_star;
};

Systems merge_binaries(const Particles& stars, std::span<const double> potential,
                       std::span<const Binary> binaries, const Gravity& gravity);

/// Stars that are not tracers.
std::size_t count_massive(const Particles& stars);

}  // namespace kickdrift
