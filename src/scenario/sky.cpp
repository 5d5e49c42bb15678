#include "scenario/sky.hpp"

#include <cmath>
#include <numbers>

#include "core/constants.hpp"

namespace kickdrift {
namespace {

constexpr double degree = std::numbers::pi / 180;

/// The galactic centre in the ICRS, and the roll about it that levels the galactic plane.
constexpr double centre_ra = 266.4051;
constexpr double centre_dec = -28.936175;
constexpr double plane_roll = 58.5986320306 * degree;

/// In km/s, of 1 mas/yr at 1 pc.
constexpr double proper_motion_speed = degree / 3.6e6 * 1e6 * constants::time_unit_in_myr;

struct Axes {
  Vec3 x;
  Vec3 y;
  Vec3 z;

  Vec3 combine(Vec3 parts) const { return parts.x * x + parts.y * y + parts.z * z; }
  Vec3 resolve(Vec3 vector) const { return {dot(vector, x), dot(vector, y), dot(vector, z)}; }
};

/// Outward, east and north at a point of the sky.
Axes axes_at(double ra, double dec) {
  const Vec3 east{-std::sin(ra * degree), std::cos(ra * degree), 0};
  const Vec3 outward =
      std::cos(dec * degree) * Vec3{east.y, -east.x, 0} + Vec3{0, 0, std::sin(dec * degree)};
  return {outward, east, cross(outward, east)};
}

/// Toward the galactic centre, along the plane, and up: in the ICRS, and in the galaxy's frame.
Axes galactic_axes_in_icrs() {
  const Axes centre = axes_at(centre_ra, centre_dec);
  const Vec3 along = centre.combine({0, std::cos(plane_roll), std::sin(plane_roll)});
  return {centre.x, along, cross(centre.x, along)};
}

Axes galactic_axes_seen_from(Vec3 sun) {
  const Vec3 inward = -sun / norm(sun);
  const Vec3 level = cross({0, 0, 1}, inward);
  const Vec3 along = level / norm(level);
  return {inward, along, cross(inward, along)};
}

}  // namespace

PhasePoint to_galactocentric(const SkyPosition& sky, const PhasePoint& sun) {
  const auto rotate = [&](Vec3 local) {
    const Vec3 icrs = axes_at(sky.ra, sky.dec).combine(local);
    return galactic_axes_seen_from(sun.position).combine(galactic_axes_in_icrs().resolve(icrs));
  };
  const double speed = proper_motion_speed * sky.distance;
  return {
      sun.position + rotate({sky.distance, 0, 0}),
      sun.velocity + rotate({sky.radial_velocity, speed * sky.pm_ra_cosdec, speed * sky.pm_dec})};
}

}  // namespace kickdrift
