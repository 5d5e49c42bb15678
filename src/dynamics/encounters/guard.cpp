#include "dynamics/encounters/guard.hpp"

#include <algorithm>
#include <cmath>

namespace kickdrift::encounters {
namespace {

/// What an interval's rounding may do to the energy, relative to its terms. No shorter step helps.
constexpr double rounding = 1e-14;

/// The error of a fourth-order step grows by this much when the step is doubled.
constexpr double growth_on_doubling = 16;

}  // namespace

Energy total_energy(const Phase& phase, std::span<const double> potential, const Gravity& gravity) {
  const Particles& stars = phase.stars;
  long double total = 0;
  double magnitude = 0;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    if (stars.mass[i] == 0) continue;
    for (const double term :
         {norm_squared(stars.origin.velocity + stars.velocity[i]) / 2, potential[i] / 2,
          field_potential(gravity.field, stars.origin.position + stars.position[i])}) {
      total += stars.mass[i] * term;
      magnitude += stars.mass[i] * std::abs(term);
    }
  }
  for (const auto [i, j] : phase.pairs) {
    const double gmm = gravity.constant * stars.mass[i] * stars.mass[j];
    if (gmm == 0) continue;
    total += gmm / norm(stars.position[j] - stars.position[i]) - gmm / norm(stars.separation(i, j));
  }
  return {static_cast<double>(total), magnitude};
}

Verdict judge(const Energy& before, const Energy& after, double allowed, int halvings) {
  using Outcome = Verdict::Outcome;
  const double error =
      std::abs(after.total - before.total) - rounding * (before.magnitude + after.magnitude);
  if (error * growth_on_doubling <= allowed) return {Outcome::accept, std::max(halvings - 1, 0)};
  if (error <= allowed) return {Outcome::accept, halvings};
  if (halvings == most_halvings) return {Outcome::give_up, halvings};
  return {Outcome::repeat, halvings + 1};
}

}  // namespace kickdrift::encounters
