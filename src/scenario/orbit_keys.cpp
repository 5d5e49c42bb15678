#include "scenario/orbit_keys.hpp"

#include <fmt/core.h>

#include <cmath>

#include "scenario/sky.hpp"

namespace kickdrift {
namespace {

Value list_of(Vec3 vector, const Measure& measure) {
  const auto item = [&](double x) { return Value{fmt::format("{} {}", x, measure.unit)}; };
  return {Value::List{item(vector.x), item(vector.y), item(vector.z)}};
}

/// A bare angle is in degrees, as in every catalogue.
double angle(const Section& orbit, std::string_view name, double min, double max) {
  const double degrees =
      orbit.written(name).unit.empty() ? orbit.number(name) : orbit.quantity(name, measures::angle);
  if (degrees < min || degrees > max) {
    orbit.refuse(name, fmt::format("must be from {} to {} deg", min, max));
  }
  return degrees;
}

SkyPosition read_sky(const Section& orbit) {
  return {angle(orbit, "ra", 0, 360),
          angle(orbit, "dec", -90, 90),
          orbit.positive("distance", measures::length),
          orbit.quantity("pm_ra_cosdec", measures::proper_motion),
          orbit.quantity("pm_dec", measures::proper_motion),
          orbit.quantity("radial_velocity", measures::velocity)};
}

}  // namespace

std::optional<PhasePoint> read_sun(Document& document, const UnitSystem& units) {
  Section sun(document, "sun", units);
  const bool wanted = sun.exists() || document.has("cluster.orbit") || document.has("field[0]");
  if (!units.run.physical || !wanted) return std::nullopt;
  sun.fallback("position", list_of(usual_sun.position, measures::length));
  sun.fallback("velocity", list_of(usual_sun.velocity, measures::velocity));
  const Vec3 position = sun.vector("position", measures::length);
  if (position.x == 0 && position.y == 0) sun.refuse("position", "must be off the galaxy's axis");
  return PhasePoint{position, sun.vector("velocity", measures::velocity)};
}

std::optional<Orbit> read_orbit(Document& document, const UnitSystem& units) {
  const Section section(document, "cluster.orbit", units);
  if (!section.exists()) return std::nullopt;
  Orbit orbit;
  if (section.has("position") || section.has("velocity")) {
    orbit.at_time_zero = {section.vector("position", measures::length),
                          section.vector("velocity", measures::velocity)};
  } else if (const std::optional<PhasePoint> sun = read_sun(document, units)) {
    orbit.at_time_zero = to_galactocentric(read_sky(section), *sun);
  } else {
    section.refuse("position", "an orbit needs it, as a run with no physical units has no sky");
  }
  if (section.has("rewind")) orbit.rewind = section.not_negative("rewind", measures::time);
  return orbit;
}

}  // namespace kickdrift
