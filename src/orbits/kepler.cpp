#include "orbits/kepler.hpp"

#include <cmath>
#include <numbers>

#include "core/conic.hpp"

namespace kickdrift::orbits {
namespace {

Vec3 rejection(Vec3 vector, Vec3 axis) {
  return vector - (dot(vector, axis) / norm_squared(axis)) * axis;
}

Vec3 any_across(Vec3 axis) {
  return cross(axis, 2 * axis.x * axis.x < norm_squared(axis) ? Vec3{1, 0, 0} : Vec3{0, 1, 0});
}

}  // namespace

KeplerOrbit kepler_drift(const KeplerOrbit& orbit, double duration) {
  return conic::drift(orbit, duration);
}

// In the universal variable s, counted from the pericentre (Danby 1992, section 6.9).
Passage pass_pericentre(const KeplerOrbit& orbit) {
  const auto& [gm, r, v] = orbit;
  const double e = orbit.eccentricity();
  const double beta = -2 * orbit.energy();
  const double root = std::sqrt(std::abs(beta));
  double s = dot(r, v) / gm;
  if (beta > 0) s = std::atan2(root * s, 1 - beta * norm(r) / gm) / root;
  if (beta < 0) s = std::asinh(root * s / e) / root;
  const double since = orbit.pericentre() * s + gm * e * s * s * s * conic::stumpff3(beta * s * s);
  const Vec3 axis = orbit.eccentricity_vector() / e;
  return {{gm, 2 * dot(r, axis) * axis - r, v - 2 * dot(v, axis) * axis}, -2 * since};
}

Ellipse::Ellipse(const KeplerOrbit& orbit) : gm(orbit.gm), a(orbit.semi_major_axis()) {
  const Vec3 r = orbit.separation;
  const Vec3 v = orbit.velocity;
  const double speed = std::sqrt(gm / a);
  const double e_cos = 1 - norm(r) / a;
  const double e_sin = dot(r, v) / (speed * a);
  e = std::sqrt(e_cos * e_cos + e_sin * e_sin);
  anomaly = e > 0 ? std::atan2(e_sin, e_cos) : 0;
  pericentre = e > 0 ? (e_cos / (e * norm(r))) * r - (e_sin / (e * speed)) * v : r / norm(r);
  shape = {e * pericentre, cross(r, v) / (speed * a)};
}

Ellipse::Ellipse(double total_gm, double semi_major_axis, const OrbitShape& rough_shape)
    : gm(total_gm), a(semi_major_axis), shape(normalised(rough_shape)) {
  e = norm(shape.e);
  const Vec3 axis = e > 1e-15 ? shape.e : any_across(shape.j);
  pericentre = axis / norm(axis);
}

KeplerOrbit Ellipse::at(double cosine, double sine) const {
  const Vec3 ahead = cross(shape.j, pericentre);
  return {gm, a * ((cosine - e) * pericentre + sine * ahead),
          (std::sqrt(gm / a) / (1 - e * cosine)) * (cosine * ahead - sine * pericentre)};
}

OrbitShape normalised(OrbitShape shape) {
  auto& [e, j] = shape;
  if (norm_squared(e) < norm_squared(j)) {
    e = rejection(e, j);
  } else {
    j = rejection(j, e);
  }
  return (1 / std::sqrt(norm_squared(e) + norm_squared(j))) * shape;
}

KeplerOrbit reshaped(const KeplerOrbit& orbit, double semi_major_axis, const OrbitShape& shape,
                     double duration) {
  const Ellipse old(orbit);
  const Ellipse next(orbit.gm, semi_major_axis, shape);
  // The stars keep their longitude as the pericentre turns, or a circle's phase would be random.
  const Vec3 j = next.shape.j;
  const double turned = std::atan2(dot(j, cross(old.pericentre, next.pericentre)),
                                   norm(j) * dot(old.pericentre, next.pericentre));
  const double mean_anomaly = old.anomaly - old.e * std::sin(old.anomaly) - turned;
  const double since_apocentre = (mean_anomaly - std::numbers::pi) / mean_motion(next.gm, next.a);
  return kepler_drift(next.at(-1, 0), since_apocentre + duration);
}

OrbitShape precessed(const OrbitShape& shape, double eccentricity, double angle) {
  const Vec3 axis = shape.j / norm(shape.j);
  const double before = norm(shape.e);  // What rounding leaves of a circle's may underflow here.
  const Vec3 pericentre = before == 0 ? Vec3{} : shape.e / before;
  return {eccentricity * (std::cos(angle) * pericentre + std::sin(angle) * cross(axis, pericentre)),
          std::sqrt((1 - eccentricity) * (1 + eccentricity)) * axis};
}

KeplerOrbit circle_through(const KeplerOrbit& orbit, double gm, double radius) {
  const Vec3 out = orbit.separation / norm(orbit.separation);
  const Vec3 axis = cross(out, orbit.velocity);
  const Vec3 ahead = axis == Vec3{} ? any_across(out) : cross(axis, out);  // Radial: any plane.
  return {gm, radius * out, std::sqrt(gm / radius) / norm(ahead) * ahead};
}

}  // namespace kickdrift::orbits
