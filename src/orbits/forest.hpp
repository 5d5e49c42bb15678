// Joining bodies into trees, and taking them apart again.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "core/close_pairs.hpp"
#include "core/disjoint_sets.hpp"
#include "core/forest.hpp"
#include "kickdrift/particles.hpp"
#include "orbits/kepler.hpp"

namespace kickdrift::orbits {

/// The orbits of a body, or of one part of it. A star has none.
using Tree = std::span<const Orbit>;

inline Tree tree_of(const Body& body) { return {body.orbits.data(), body.orbits.size()}; }

/// The trees of the first and the second part.
template <class AnyOrbit>
std::array<std::span<AnyOrbit>, 2> parts_of(std::span<AnyOrbit> tree) {
  const std::size_t in_second = tree.back().orbits_in_second;
  const std::size_t in_first = tree.size() - 1 - in_second;
  return {tree.first(in_first), tree.subspan(in_first, in_second)};
}

/// Whether both parts of one of its orbits are single stars.
inline bool is_of_stars(Tree tree, std::size_t index) {
  return tree[index].orbits_in_second == 0 &&
         (index == 0 || tree[index - 1].first != tree[index].first);
}

/// Calls `visit(orbit)` for each of a body's that is.
template <class AnyBody, class Visit>
void for_each_binary(AnyBody& body, const Visit& visit) {
  for (std::size_t k = 0; k < body.orbits.size(); ++k) {
    if (is_of_stars(tree_of(body), k) && !body.orbits[k].is_pinned()) visit(body.orbits[k]);
  }
}

/// The orbit that two bodies would have as parts of one.
Orbit orbit_between(const Body& one, const Body& other);

/// That body. Of its other members it has those of the part that heads it.
Body join(const Body& one, const Body& other);

/// The reverse, for a body that has orbits.
std::array<Body, 2> split(const Body& body);

/// Calls `visit(row, point)` for each star.
template <class Visit>
void for_each_star(Tree tree, std::uint32_t row, const Point& centre, const Visit& visit) {
  if (tree.empty()) return visit(row, centre);
  const Orbit& orbit = tree.back();
  const auto part = [&](double gm, double factor) {
    Point point{gm, centre.position, centre.position_low,
                centre.velocity + factor * orbit.kepler.velocity};
    point.move(factor * orbit.kepler.separation);
    return point;
  };
  const auto [first, second] = parts_of(tree);
  for_each_star(first, orbit.first, part(orbit.first_gm, -orbit.share()), visit);
  for_each_star(second, orbit.second, part(orbit.second_gm, 1 - orbit.share()), visit);
}

template <class Visit>
void for_each_star(const Body& body, const Visit& visit) {
  for_each_star(tree_of(body), body.row, body.centre, visit);
}

using Rows = boost::container::small_vector<std::uint32_t, 4>;

/// Of its stars, the head first.
Rows rows_of(const Body& body);

/// Of the heads of its parts, in ascending order.
inline RowPair rows_of(const Orbit& orbit) {
  return {std::min(orbit.first, orbit.second), std::max(orbit.first, orbit.second)};
}

/// A star as a body. The field's point mass has no row, and needs `pinned_gm`.
Body star_at(const Particles& stars, std::uint32_t row, double gravitational_constant,
             double pinned_gm = 0);

/// Writes the places and velocities of a body's stars into their rows.
void unfold(const Body& body, Particles& stars);

/// The reverse: takes the masses, the centre and the orbits of a body from its rows.
void fold(const Particles& stars, double gravitational_constant, Body& body);

/// Newton's energy of a tree's stars about their centre, times G.
double inner_energy(Tree tree);

/// No star strays farther from the centre.
double size_of(Tree tree);

/// That of the centre of mass of some bodies, or of the one that is pinned.
template <class Bodies>
Vec3 velocity_of(Bodies&& bodies) {
  Vec3 momentum;
  double gm = 0;
  for (const Body& body : bodies) {
    if (body.row == pinned_row) return body.centre.velocity;
    momentum += body.centre.gm * body.centre.velocity;
    gm += body.centre.gm;
  }
  return momentum / gm;
}

/// Adds `gain` to the energy of their motion about that centre, and returns what it has added:
/// nothing if they have too little.
template <class Bodies>
double speed_up(Bodies&& bodies, double gain) {
  const Vec3 velocity = velocity_of(bodies);
  double kinetic = 0;
  for (const Body& body : bodies)
    kinetic += body.centre.gm * norm_squared(body.centre.velocity - velocity) / 2;
  if (!(std::abs(gain) < kinetic / 2)) return 0;
  const double growth = std::sqrt(1 + gain / kinetic) - 1;
  for (Body& body : bodies) body.centre.velocity += growth * (body.centre.velocity - velocity);
  return gain;
}

/// Adds `gain` to the energy of the tightest orbit by a change of its size or speed, and returns
/// what it has added: nothing if no orbit holds enough.
double rescale(Orbits& orbits, double gain);

/// The one builder of hierarchies. It takes `pairs` of `bodies`, the closest for their mass first,
/// and joins the two bodies that a pair is now part of if they are bound and `may_join(orbit)`.
/// Those that have become parts of others are erased, and the rest keep their order.
template <class Bodies, class Pairs, class MayJoin>
void nest(Bodies& bodies, Pairs pairs, const MayJoin& may_join) {
  const auto crossing_time = [&](RowPair pair) {  // Squared.
    const KeplerOrbit orbit = orbit_of(bodies[pair.first].centre, bodies[pair.second].centre);
    const double r2 = norm_squared(orbit.separation);
    return orbit.gm > 0 ? r2 * std::sqrt(r2) / orbit.gm : HUGE_VAL;
  };
  boost::container::small_vector<std::pair<double, RowPair>, 16> sorted;
  for (const RowPair pair : pairs) sorted.emplace_back(crossing_time(pair), pair);
  std::sort(sorted.begin(), sorted.end());

  DisjointSets sets;
  sets.reset(bodies.size());
  for (const auto& [time, pair] : sorted) {
    const std::uint32_t one = sets.find(pair.first);
    const std::uint32_t other = sets.find(pair.second);
    if (one == other) continue;
    const Orbit orbit = orbit_between(bodies[one], bodies[other]);
    if (!(orbit.kepler.energy() < 0) || !may_join(orbit)) continue;
    bodies[std::min(one, other)] = join(bodies[one], bodies[other]);
    sets.join(one, other);
  }
  std::size_t kept = 0;
  for (std::uint32_t k = 0; k < bodies.size(); ++k) {
    if (sets.find(k) != k) continue;
    if (kept++ != k) bodies[kept - 1] = std::move(bodies[k]);
  }
  bodies.resize(kept);
}

/// The same among all the pairs of a few bodies.
template <class Bodies, class MayJoin>
void nest(Bodies& bodies, const MayJoin& may_join) {
  boost::container::small_vector<RowPair, 16> pairs;
  for (std::uint32_t second = 1; second < bodies.size(); ++second) {
    for (std::uint32_t first = 0; first < second; ++first) pairs.push_back({first, second});
  }
  nest(bodies, std::move(pairs), may_join);
}

}  // namespace kickdrift::orbits
