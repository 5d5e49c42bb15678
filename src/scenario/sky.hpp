#pragma once

#include "kickdrift/particles.hpp"

namespace kickdrift {

/// In pc and km/s, in the right-handed galactocentric frame.
inline constexpr PhasePoint usual_sun{{-8000, 0, 20.8}, {11.1, 232.24, 7.25}};

/// Where something is seen from the Sun, in the ICRS.
struct SkyPosition {
  double ra;  ///< In degrees, like `dec`.
  double dec;
  double distance;      ///< In pc.
  double pm_ra_cosdec;  ///< In mas/yr, like `pm_dec`.
  double pm_dec;
  double radial_velocity;  ///< In km/s.
};

/// The same convention as astropy's Galactocentric frame. The Sun must not be on the z axis.
PhasePoint to_galactocentric(const SkyPosition& sky, const PhasePoint& sun);

}  // namespace kickdrift
