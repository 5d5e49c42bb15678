#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dynamics/process.hpp"
#include "orbits/forest.hpp"

namespace kickdrift {

/// A single star or a whole multiple, as the cluster sees it.
struct BodyInCluster {
  std::vector<std::uint32_t> rows;
  double distance = 0;  ///< Of its centre of mass, from the cluster's centre.
  double speed = 0;     ///< Relative to the cluster's centre.
  double energy = 0;    ///< Per unit mass, with the potential of the other stars alone.
  bool is_member = false;
};

BodyInCluster body_of(const Moment& now, std::vector<std::uint32_t> rows);

/// The bodies with a star in `wanted`, which has a flag for each star.
std::vector<BodyInCluster> bodies_of(const Moment& now, std::span<const std::uint8_t> wanted);

Participant participant(const State& state, std::uint32_t row);

/// The number of stars, if it is gone.
std::uint32_t row_of(const Particles& stars, const Participant& star);

/// An event of two stars, or of one if both rows are the same, with their place in the cluster.
Event event_of(const Moment& now, EventKind kind, RowPair pair);

inline RowPair heavier_first(const Particles& stars, RowPair pair) {
  return stars.mass[pair.second] > stars.mass[pair.first] ? RowPair{pair.second, pair.first} : pair;
}

KeplerOrbit relative_orbit(const Particles& stars, RowPair pair, double gravitational_constant);

/// Of two stars on their own. The axis is negative if they are not bound.
Elements elements_of(const Moment& now, RowPair pair);

/// What the forest knows of each star.
class Disturbances {
 public:
  explicit Disturbances(const Moment& now);

  /// Whether the tide on a pair at its apocentre is under 3% of its own pull.
  bool is_undisturbed(RowPair pair, const Elements& orbit) const;

 private:
  const Moment& now_;
  std::vector<const Body*> body_of_;  ///< Null for a star that is in no tree.
};

/// The trees of a settled state, and with them the bound pairs of neighbours whose period is under
/// `longest_period`.
Forest hierarchies_of(const State& state, double gravitational_constant, double longest_period);

/// Adds to `shifts`, by row, how a body's stars must move for its orbits to become those `after`,
/// with its centre of mass and that's velocity as they were.
void add_shifts(const Body& before, const Body& after, std::span<PhasePoint> shifts);

/// Removes the stars that the edits leave with no mass, but never the last one.
void remove_vanished(const Particles& stars, Changes& changes);

}  // namespace kickdrift
