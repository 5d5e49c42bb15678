#include "scenario/orbit_keys.hpp"

#include <fmt/core.h>

#include <cmath>

namespace kickdrift {
namespace {

Value list_of(Vec3 vector, const Measure& measure) {
  const auto item = [&](double x) { return Value{fmt::format("{} {}", x, measure.unit)}; };
  return {Value::List{item(vector.x), item(vector.y), item(vector.z)}};
}

StatedOrbit::OnSky read_sky(const Section& orbit) {
  StatedOrbit::OnSky sky{{orbit.degrees("ra", 0, 360), orbit.degrees("dec", -90, 90)},
                         orbit.positive("distance", measures::length)};
  sky.angles.pm_ra_cosdec = orbit.quantity("pm_ra_cosdec", measures::proper_motion).in({});
  sky.angles.pm_dec = orbit.quantity("pm_dec", measures::proper_motion).in({});
  sky.radial_velocity = orbit.quantity("radial_velocity", measures::velocity);
  return sky;
}

StatedPoint read_point(const Section& section) {
  return {section.vector("position", measures::length),
          section.vector("velocity", measures::velocity)};
}

}  // namespace

GalacticOrbit StatedOrbit::in(const UnitSystem& units, const std::optional<PhasePoint>& sun) const {
  GalacticOrbit orbit;
  if (rewind) orbit.rewind = rewind->in(units);
  if (const auto* sky = std::get_if<OnSky>(&place)) {
    SkyPosition position = sky->angles;
    position.distance = sky->distance.in(units);
    position.radial_velocity = sky->radial_velocity.in(units);
    orbit.at_time_zero = to_galactocentric(position, sun.value());
  } else {
    orbit.at_time_zero = std::get<StatedPoint>(place).in(units);
  }
  return orbit;
}

std::optional<StatedPoint> read_sun(Document& document, RunUnits units, const StatedField& field) {
  Section sun(document, "sun", units);
  const bool wanted = sun.exists() || document.has("cluster.orbit") || document.has("field[0]");
  if (!units.physical || !wanted) return std::nullopt;
  sun.fallback("position", list_of(field.sun_position(), measures::length));
  const Vec3 position = sun.vector("position", measures::length).in({units});
  if (position.x == 0 && position.y == 0) sun.refuse("position", "must be off the galaxy's axis");
  sun.fallback("velocity", list_of(field.sun_velocity(position), measures::velocity));
  return read_point(sun);
}

std::optional<StatedOrbit> read_orbit(Document& document, RunUnits units) {
  const Section section(document, "cluster.orbit", units);
  if (!section.exists()) return std::nullopt;
  StatedOrbit orbit;
  if (section.has("position") || section.has("velocity")) {
    orbit.place = read_point(section);
  } else if (units.physical) {
    orbit.place = read_sky(section);
  } else {
    section.refuse("position", "an orbit needs it, as a run with no physical units has no sky");
  }
  if (section.has("rewind")) {
    orbit.rewind = section.not_negative("rewind", measures::time);
    if (section.has("arrive")) section.flag("arrive");  // Its default depends on the stars.
  }
  return orbit;
}

}  // namespace kickdrift
