// The detached stars of a state. Each single one or tree falls in the field and toward the
// attractors, and feels nothing else.
#pragma once

#include "dynamics/method.hpp"

namespace kickdrift::tails {

/// What stays the same through a run.
struct Terms {
  const Gravity& gravity;
  const Stepping& stepping;
  double distance;  ///< Beyond which stars are detached.
};

/// The stars that pull, in groups of radius `distance`: the heaviest, and any other that is compact
/// and holds much of their mass. The state is settled.
std::vector<Attractor> attractors_of(const State& state, double gravitational_constant,
                                     double distance);

/// Notes that the detached stars are up to date, and what they fall toward from here.
void anchor(const Terms& terms, State& state);

/// Brings them up to the others, which are settled, and books their work. A multiple that has come
/// apart on the way rejoins.
void catch_up(const Terms& terms, bool exactly, State& state);

/// Writes their potentials, due to the attractors and their own partners.
void set_potentials(const Terms& terms, const State& state, std::span<double> potential);

/// Their share of what the run conserves. As in any sum of potentials, that of the attractors
/// counts half.
Energy energy_of(const Terms& terms, const State& state);

}  // namespace kickdrift::tails
