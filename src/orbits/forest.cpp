#include "orbits/forest.hpp"

namespace kickdrift::orbits {
namespace {

bool heads(const Body& one, const Body& other) {
  if (one.row == pinned_row || other.row == pinned_row) return one.row == pinned_row;
  return one.centre.gm != other.centre.gm ? one.centre.gm > other.centre.gm : one.row < other.row;
}

Point centre_of(const Point& first, const Orbit& orbit) {
  Point centre = first;
  centre.gm = orbit.first_gm + orbit.second_gm;
  centre.move(orbit.share() * orbit.kepler.separation);
  centre.velocity += orbit.share() * orbit.kepler.velocity;
  return centre;
}

void put_between(const Point& first, const Point& second, Orbit& orbit) {
  orbit.first_gm = first.gm;
  orbit.second_gm = second.gm;
  orbit.kepler = orbit_of(first, second);
  if (orbit.is_pinned()) orbit.kepler.gm = first.gm;
}

template <class StarAt>
Point fold_tree(std::span<Orbit> tree, std::uint32_t row, const StarAt& star) {
  if (tree.empty()) return star(row);
  Orbit& orbit = tree.back();
  const auto [first, second] = parts_of(tree);
  const Point head = fold_tree(first, orbit.first, star);
  put_between(head, fold_tree(second, orbit.second, star), orbit);
  return centre_of(head, orbit);
}

}  // namespace

Orbit orbit_between(const Body& one, const Body& other) {
  const bool is_first = heads(one, other);
  const Body& first = is_first ? one : other;
  const Body& second = is_first ? other : one;
  Orbit orbit{first.row, second.row, static_cast<std::uint32_t>(second.orbits.size())};
  put_between(first.centre, second.centre, orbit);
  return orbit;
}

Body join(const Body& one, const Body& other) {
  const Orbit orbit = orbit_between(one, other);
  Body whole = orbit.first == one.row ? one : other;
  const Orbits& inner = (orbit.first == one.row ? other : one).orbits;
  whole.centre = centre_of(whole.centre, orbit);
  whole.orbits.insert(whole.orbits.end(), inner.begin(), inner.end());
  whole.orbits.push_back(orbit);
  return whole;
}

std::array<Body, 2> split(const Body& body) {
  Orbit outer = body.orbits.back();
  outer.orbits_in_second = 0;
  const std::array trees = parts_of(tree_of(body));
  std::array<Body, 2> parts;
  for_each_star({&outer, 1}, body.row, body.centre, [&](std::uint32_t row, const Point& centre) {
    const std::size_t side = row == outer.first ? 0 : 1;
    parts[side] = {centre, row, Orbits(trees[side].begin(), trees[side].end())};
  });
  return parts;
}

Rows rows_of(const Body& body) {
  Rows rows{body.row};
  for (const Orbit& orbit : body.orbits) rows.push_back(orbit.second);
  return rows;
}

Body star_at(const Particles& stars, std::uint32_t row, double gravitational_constant,
             double pinned_gm) {
  if (row == pinned_row) {
    return {{pinned_gm, -stars.origin.position, {}, -stars.origin.velocity}, row};
  }
  return {{gravitational_constant * stars.mass[row], stars.position[row],
           stars.position_low.empty() ? Vec3{} : stars.position_low[row], stars.velocity[row]},
          row};
}

void unfold(const Body& body, Particles& stars) {
  for_each_star(body, [&](std::uint32_t row, const Point& star) {
    if (row == pinned_row) return;
    stars.position[row] = star.position;
    if (!stars.position_low.empty()) stars.position_low[row] = star.position_low;
    stars.velocity[row] = star.velocity;
  });
}

void fold(const Particles& stars, double gravitational_constant, Body& body) {
  const double pinned_gm = body.orbits.front().first_gm;  // The head's, if it is pinned.
  body.centre = fold_tree({body.orbits.data(), body.orbits.size()}, body.row, [&](auto row) {
    return star_at(stars, row, gravitational_constant, pinned_gm).centre;
  });
}

double inner_energy(Tree tree) {
  if (tree.size() == 1) return tree.front().energy();
  double energy = 0;
  for (const Orbit& orbit : tree) {
    energy += orbit.reduced_gm() * norm_squared(orbit.kepler.velocity) / 2;
  }
  boost::container::small_vector<Point, 4> stars;
  for_each_star(tree, 0, {}, [&](std::uint32_t /*row*/, const Point& star) {
    for (const Point& other : stars) {
      if (star.gm * other.gm > 0) energy -= star.gm * other.gm / norm(separation(star, other));
    }
    stars.push_back(star);
  });
  return energy;
}

double size_of(Tree tree) {
  if (tree.empty()) return 0;
  const auto [first, second] = parts_of(tree);
  return tree.back().kepler.apocentre() + std::max(size_of(first), size_of(second));
}

double rescale(Orbits& orbits, double gain) {
  if (orbits.empty()) return 0;
  Orbit& tightest = *std::ranges::min_element(orbits, {}, &Orbit::energy);
  const double energy = tightest.energy();
  if (!(std::abs(gain) < -energy / 2)) return 0;
  KeplerOrbit& orbit = tightest.kepler;
  const double kinetic = tightest.reduced_gm() * norm_squared(orbit.velocity) / 2;
  if (tightest.motion == Motion::followed && kinetic > 100 * std::abs(gain)) {
    orbit.velocity =
        std::sqrt(1 + gain / kinetic) * orbit.velocity;  // A third star may be right beside it.
  } else {
    orbit = orbit.scaled(energy / (energy + gain));
  }
  return gain;
}

}  // namespace kickdrift::orbits
