#pragma once

#include <vector>

#include "core/notes.hpp"
#include "orbits/kepler.hpp"

namespace kickdrift::ladder {

/// Adds each of two bodies if they are leaving each other at `time`, on a hyperbola that changes
/// its velocity by more than `least_change`. `dt` gives the direction of time.
///
/// A hyperbola turns the relative velocity v through an angle whose half has the sine 1 / e, which
/// changes it by 2 v / e (Binney & Tremaine 2008, section 3.1). With the angular momentum L that is
/// less than 2 G M / L, a bound that passes over most pairs quickly.
inline void note_flyby(const KeplerOrbit& orbit, RowPair rows, double second_gm, double time,
                       double dt, double least_change, std::vector<Flyby>& flybys) {
  const double l2 = norm_squared(cross(orbit.separation, orbit.velocity));
  if (least_change == 0 || 4 * orbit.gm * orbit.gm <= least_change * least_change * l2) return;
  if (!(dot(orbit.separation, orbit.velocity) * dt > 0)) return;

  const double v2 = 2 * orbit.energy();
  const double change_per_gm = 2 * std::sqrt(v2 / (orbit.gm * orbit.gm + v2 * l2));
  const auto add = [&](std::uint32_t row, std::uint32_t other, double other_gm) {
    if (!(other_gm * change_per_gm > least_change)) return;
    flybys.push_back(
        {row, other, other_gm * change_per_gm, time + orbits::pass_pericentre(orbit).duration / 2});
  };
  add(rows.first, rows.second, second_gm);
  add(rows.second, rows.first, orbit.gm - second_gm);
}

}  // namespace kickdrift::ladder
