// From the bodies of a state to its stars and its energy.
#pragma once

#include <span>
#include <vector>

#include "core/state.hpp"
#include "dynamics/ladder/plan.hpp"
#include "dynamics/method.hpp"

namespace kickdrift::ladder {

/// Lets every body of the forest catch up with the clock.
Effort bring_up_to_date(State& state, const Plan& plan);

/// Rescales each body so that its stars, in the tide that they are in now, have its energy. That is
/// the swing of a true orbit about the mean one. Returns what it has added, times G.
double fit_to_tides(State& state, const Plan& plan, double pinned_gm);

/// Writes the rows of the stars that are in the forest, or have just collided.
void unfold_all(State& state, const Plan& plan);

/// Each body as a point, with the point mass last if it is one.
struct Points {
  Particles bodies;
  std::vector<std::uint32_t> body_of_star;
};

Points points_of(const State& state, const Plan& plan, double pinned_gm);

/// From the potentials of those points on each other.
Balance balance_of(const State& state, const Points& points, std::span<const double> potential,
                   const Plan& plan, double pinned_gm);

/// Of all the stars that share a body.
std::vector<RowPair> pairs_within(const Forest& forest);

}  // namespace kickdrift::ladder
