#pragma once

#include <array>

#include "core/backend.hpp"

// Trials of what `nested` asks of a back end, small enough to take a moment.
namespace kickdrift {

/// Those of three dense rungs.
inline constexpr std::array<Shell, 3> trial_shells{{{0.4}, {0.1, 0.4}, {0.02, 0.1}}};

/// The largest error of any of their forces on a sample of the stars, against plain loops. The
/// stars are sorted and then drift for `duration`, so that their order is no longer fresh.
double shell_error(Backend& backend, Particles stars, Precision precision, double duration);

/// Forces are of order 1. In `single`, positions are good to 1e-7 of the smallest radius.
constexpr double largest_shell_error(Precision precision) {
  return precision == Precision::fp64 ? 1e-12 : 5e-5;
}

/// The largest relative error of the pull and the tide of distant stars on a few of them.
double tide_error(Backend& backend, const Particles& stars);

inline constexpr int trial_steps = 4;

/// Takes `trial_steps` steps of `nested`, of which so many rungs are summed by the back end, as in
/// a large cluster. The stars are in Hénon's units.
Particles take_trial_steps(Backend& backend, Particles stars, int dense_rungs);

}  // namespace kickdrift
