#pragma once

#include <optional>

#include "kickdrift/particles.hpp"
#include "scenario/section.hpp"

namespace kickdrift {

struct Orbit {
  PhasePoint at_time_zero;
  std::optional<double> rewind;  ///< On the user's clock.
};

/// Only a physical run with an orbit, a field or a [sun] has one.
std::optional<PhasePoint> read_sun(Document& document, const UnitSystem& units);

std::optional<Orbit> read_orbit(Document& document, const UnitSystem& units);

}  // namespace kickdrift
