#pragma once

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

}  // namespace kickdrift
