// The choice of the ladder and the precision, from the state alone and never by a clock.
#pragma once

#include <optional>
#include <span>

#include "dynamics/method.hpp"

namespace kickdrift::ladder {

double default_tolerance(const Particles& stars);

/// Of the top rung, in the run's units.
struct FirstRung {
  double dt = 0;  ///< Positive in either direction.
  double split_radius = 0;
};

/// `stepping` has what the user gave of those two, and zero for the rest.
FirstRung first_rung(const Particles& stars, std::span<const double> potential,
                     const Diagnostics& diagnostics, const Gravity& gravity,
                     const Stepping& stepping);

/// Tunes the interval that begins at `now`. `field` is the part that the kicks apply.
void retune(const Moment& now, const Field& field, const Stepping& stepping, State& state);

/// Whether the steps since the last tuning have been far dearer than those before.
bool is_urgent(const State& state);

/// Whether the radius is so wide that all the stars are one group.
bool holds_everything(const Tuning& tuning, std::size_t stars);

}  // namespace kickdrift::ladder
