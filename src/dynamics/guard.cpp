#include "dynamics/guard.hpp"

#include <algorithm>
#include <cmath>

namespace kickdrift {
namespace {

/// What an interval's rounding may do to the energy, relative to its terms. No shorter step helps.
constexpr double rounding = 2e-14;

/// How much an error is taken to grow when the step is doubled. One of fourth order would grow by
/// 16, but those that make the guard act are mostly of lower order.
constexpr double growth_on_doubling = 8;

}  // namespace

Verdict judge(double error, double magnitude, double tolerated, int halvings) {
  using Outcome = Verdict::Outcome;
  error = std::abs(error) - rounding * magnitude;
  if (error * growth_on_doubling <= tolerated) return {Outcome::accept, std::max(halvings - 1, 0)};
  if (error <= tolerated) return {Outcome::accept, halvings};
  if (halvings == most_halvings) return {Outcome::give_up, halvings};
  return {Outcome::repeat, halvings + 1};
}

double conserved_in(const State& state, const Energy& energy) {
  return energy.total - state.exchanged.total() - state.clock.work;
}

Verdict judge(const State& end, const Energy& energy, double tolerance) {
  const double magnitude =
      energy.magnitude + std::abs(end.exchanged.relativity) + std::abs(end.exchanged.collisions);
  return judge(conserved_in(end, energy) - end.conserved_energy, magnitude,
               tolerance * end.tuning.energy_scale, end.tuning.halvings);
}

}  // namespace kickdrift
