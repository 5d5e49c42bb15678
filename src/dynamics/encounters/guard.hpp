#pragma once

#include <span>

#include "core/gravity.hpp"
#include "dynamics/encounters/top_level.hpp"

namespace kickdrift::encounters {

/// The conserved total, in the galaxy's frame.
struct Energy {
  double total = 0;
  double magnitude = 0;  ///< Of its terms, which says how much of `total` is rounding.
};

/// `potential` is from the back end, and is mended for the digits that only close pairs have.
Energy total_energy(const Phase& phase, std::span<const double> potential, const Gravity& gravity);

/// What to do after an interval.
struct Verdict {
  enum class Outcome {
    accept,
    repeat,
    give_up,  ///< Accept, though the error is too large even at the shortest step.
  };
  Outcome outcome;
  int halvings;  ///< Of the step, for the repeat or for the next interval.
};

inline constexpr int most_halvings = 5;

/// `allowed` is the change of energy that an interval may make.
Verdict judge(const Energy& before, const Energy& after, double allowed, int halvings);

}  // namespace kickdrift::encounters
