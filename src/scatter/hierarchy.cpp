#include "scatter/hierarchy.hpp"

#include "orbits/tide.hpp"

namespace kickdrift::scattering {
namespace {

/// They are not bound, or they would be one body. A third must be too weak to bind them.
bool are_parting(const Body& one, const Body& other, const Hierarchy& bodies) {
  const KeplerOrbit orbit = orbits::orbit_of(one.centre, other.centre);
  if (dot(orbit.separation, orbit.velocity) <= 0) return false;
  double margin = 0;
  for (const Body& third : bodies) {
    if (&third == &one || &third == &other) continue;
    margin += third.centre.gm / norm(separation(third.centre, one.centre)) +
              third.centre.gm / norm(separation(third.centre, other.centre));
  }
  return orbit.energy() >= margin;
}

}  // namespace

double tide_on(const Point& centre, double apocentre, const Point& other) {
  const double distance = norm(separation(centre, other));
  return 2 * orbits::disturbance({centre.gm, apocentre}, other.gm, distance).strength;
}

bool is_final(const Hierarchy& bodies) {
  for (const Body& body : bodies) {
    const double size = body.orbits.empty() ? 0 : body.orbits.back().kepler.apocentre();
    for (const Body& other : bodies) {
      if (&other == &body) continue;
      if (tide_on(body.centre, size, other.centre) > final_tide) return false;
      if (&body < &other && !are_parting(body, other, bodies)) return false;
    }
  }
  return std::all_of(bodies.begin(), bodies.end(),
                     [](const Body& body) { return orbits::clearance(orbits::tree_of(body)) > 1; });
}

}  // namespace kickdrift::scattering
