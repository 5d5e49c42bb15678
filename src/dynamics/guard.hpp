#pragma once

#include "analysis/energy.hpp"
#include "core/state.hpp"

namespace kickdrift {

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

/// `error` is the change of energy in an interval, and `tolerated` what it may be. `magnitude` is
/// that of the energy's terms, whose rounding no shorter step would mend.
Verdict judge(double error, double magnitude, double tolerated, int halvings);

/// What the guard holds to its value at the start of an interval.
double conserved_in(const State& state, const Energy& energy);

/// Of the interval that has come to `end`, with this energy.
Verdict judge(const State& end, const Energy& energy, double tolerance);

}  // namespace kickdrift
