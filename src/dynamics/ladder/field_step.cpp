#include "dynamics/ladder/field_step.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dynamics/fixed/recipes.hpp"
#include "dynamics/ladder/groups.hpp"

namespace kickdrift::ladder {
namespace {

constexpr std::size_t trial_stars = 5;

/// The share of the tolerance that the orbits may take.
constexpr double allowed_share = 0.25;

/// A system for `take_step`.
struct FreePoint {
  const Field& field;
  PhasePoint point;
  Vec3 pull;

  void kick(double dt) { point.velocity += dt * pull; }
  void drift(double dt) { point.position += dt * point.velocity; }
  void update_forces(double displacement) {
    pull = field_acceleration(field, point.position + displacement * pull);
  }

  double kinetic_energy() const { return norm_squared(point.velocity) / 2; }
  double potential() const { return field_potential(field, point.position); }
};

}  // namespace

bool field_allows(const Particles& stars, const Field& field, double dt, int steps,
                  double tolerance, double energy_scale) {
  if (field.empty()) return true;
  const std::size_t count = std::min(stars.size(), trial_stars);
  const double mass = std::accumulate(stars.mass.begin(), stars.mass.end(), 0.0);
  std::size_t hurried = 0;
  double error = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t row = (2 * k + 1) * stars.size() / (2 * count);
    FreePoint star{
        field,
        {stars.origin.position + stars.position[row], stars.origin.velocity + stars.velocity[row]}};
    const double kinetic = star.kinetic_energy();
    const double potential = star.potential();
    int step = 0;
    for (; step < steps && !is_hurried(field, star.point, {}, 1.5 * dt, tolerance); ++step) {
      take_step(*find_recipe("forward4"), dt, star);
    }
    if (step < steps) {
      ++hurried;
    } else if (stars.mass[row] > 0) {
      const double change = (star.kinetic_energy() - kinetic) + (star.potential() - potential);
      error += std::max(std::abs(change) - 1e-14 * (kinetic + std::abs(potential)), 0.0);
    }
  }
  return 2 * hurried <= count && mass * error / count <= allowed_share * tolerance * energy_scale;
}

}  // namespace kickdrift::ladder
