#include <cmath>

#include "models/profiles.hpp"

namespace kickdrift {

/// A unit sphere of constant density, with the same Maxwellian velocities everywhere.
std::vector<PhasePoint> draw_points(UniformModel /*model*/, std::size_t n, Random& random) {
  std::vector<PhasePoint> points(n);
  for (PhasePoint& point : points) {
    const double r = std::cbrt(random.uniform());
    point.position = r * random.direction();
    point.velocity = {random.normal(), random.normal(), random.normal()};
  }
  return points;
}

}  // namespace kickdrift
