#pragma once

#include <optional>
#include <variant>

#include "kickdrift/particles.hpp"
#include "scenario/field_keys.hpp"
#include "scenario/section.hpp"
#include "scenario/sky.hpp"

namespace kickdrift {

struct GalacticOrbit {
  PhasePoint at_time_zero;
  std::optional<double> rewind;  ///< On the user's clock.
};

struct StatedPoint {
  VectorAmount position;
  VectorAmount velocity;

  PhasePoint in(const UnitSystem& units) const { return {position.in(units), velocity.in(units)}; }
};

struct StatedOrbit {
  struct OnSky {
    SkyPosition angles;  ///< All but the next two.
    Amount distance;
    Amount radial_velocity;
  };

  std::variant<StatedPoint, OnSky> place;
  std::optional<Amount> rewind;

  GalacticOrbit in(const UnitSystem& units, const std::optional<PhasePoint>& sun) const;
};

/// Only a physical run with an orbit, a field or a [sun] has one.
std::optional<StatedPoint> read_sun(Document& document, RunUnits units, const StatedField& field);

std::optional<StatedOrbit> read_orbit(Document& document, RunUnits units);

}  // namespace kickdrift
