#pragma once

#include "core/constants.hpp"

namespace kickdrift {

/// The units that a run computes in: Msun, pc and km/s, or the user's own with G = 1.
///
/// Their unit of time is length over velocity. The user's clock is in Myr if they are physical.
struct RunUnits {
  bool physical = false;

  double gravitational_constant() const { return physical ? constants::gravity : 1; }
  double to_clock(double time) const { return time * clock_per_unit(); }
  double from_clock(double time) const { return time / clock_per_unit(); }
  double clock_per_unit() const { return physical ? constants::time_unit_in_myr : 1; }

  /// For messages: the unit with a space before it, or nothing if the run is unit-free.
  const char* clock_label() const { return physical ? " Myr" : ""; }
  const char* length_label() const { return physical ? " pc" : ""; }
  const char* mass_label() const { return physical ? " Msun" : ""; }
};

}  // namespace kickdrift
