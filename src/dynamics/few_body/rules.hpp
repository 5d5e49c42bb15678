#pragma once

#include <algorithm>

#include "core/thresholds.hpp"
#include "orbits/close_range.hpp"

namespace kickdrift::few_body {

/// What the solvers go by.
struct Rules {
  double tolerance = 0;     ///< The guard's.
  double energy_scale = 0;  ///< Times G, like the stars' masses.
  double step = 0;          ///< The ladder's longest, which is positive in either direction.
  orbits::CloseRange* close_range = nullptr;
  double typical_tide = 0;  ///< About G m / d^3 for all the stars round one.
  int halvings = 0;         ///< Of the step, by the guard.
  int doublings = 0;        ///< Of the radius of a group that has made too large an error.

  /// What an interval may lose.
  double tolerated() const { return tolerance * energy_scale; }

  /// The relative error of one step of a few bodies whose closest pair holds `energy`. An interval
  /// has thousands of them, but the estimate is that of the order before the last. Rounding allows
  /// no less than 1e-14.
  double step_error(double energy) const {
    const double weight =
        std::max(1.0, 1e2 * energy / energy_scale) * std::ldexp(1.0, 2 * (halvings + doublings));
    return std::clamp(1e-2 * tolerance / weight, 1e-14, 1e-6);
  }

  /// Of the shape of an averaged orbit in one step.
  double shape_error() const { return std::max(tolerance / 10, 1e-13); }

  /// The frequency above which an orbit is too fast for the kicks.
  double fast_frequency(bool is_joined) const {
    return (is_joined ? 1 : thresholds::hysteresis) * thresholds::fast_orbit / step;
  }
  bool is_fast(double frequency, bool is_joined) const {
    return frequency > fast_frequency(is_joined);
  }

  /// Whether so much of the cluster's tide is in an orbit that the kicks must not be left to heat
  /// it.
  bool holds_tide(const Orbit& orbit) const {
    const double a = orbit.kepler.semi_major_axis();
    return orbit.reduced_gm() * a * a * typical_tide >
           thresholds::largest_waiting_tide * tolerated();
  }

  /// Whether a body whose outermost orbit has this `frequency` cannot wait for the next interval.
  bool must_part(const Body& body, double frequency) const {
    return !is_fast(frequency, true) && holds_tide(body.orbits.back());
  }

  double averaging_limit() const {
    return std::min(thresholds::averaged_tide_per_tolerance * tolerance,
                    thresholds::strongest_averaged_tide);
  }
};

}  // namespace kickdrift::few_body
