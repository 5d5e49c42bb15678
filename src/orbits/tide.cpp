#include "orbits/tide.hpp"

#include <numbers>

#include "core/thresholds.hpp"

namespace kickdrift::orbits {

OrbitScale scale_of(Tree tree) {
  const Orbit& outer = tree.back();
  return {outer.kepler.gm, size_of(tree), outer.kepler.frequency(), outer.is_pinned()};
}

double Disturbance::of_averaging() const {
  return haste > thresholds::adiabatic_haste ? strength / std::min(haste, 1.0) : strength;
}

Disturbance disturbance(const OrbitScale& orbit, double gm, double distance, double speed) {
  const double ratio = orbit.size / distance;
  const double weight = std::max(gm / orbit.gm, thresholds::lightest_perturber);
  const double uniform = orbit.is_pinned ? gm / orbit.gm : 0;
  return {(weight * ratio + uniform) * ratio * ratio, speed / (distance * orbit.frequency)};
}

void Tide::add(double gm, Vec3 offset) {
  const double y2 = 1 / norm_squared(offset);
  const double tide = gm * y2 * std::sqrt(y2);
  const Vec3 along = (3 * tide * y2) * offset;
  pull += tide * offset;
  tensor.diagonal +=
      Vec3{along.x * offset.x - tide, along.y * offset.y - tide, along.z * offset.z - tide};
  tensor.across += Vec3{along.x * offset.y, along.x * offset.z, along.y * offset.z};
}

double Tide::size() const {
  return std::sqrt(norm_squared(tensor.diagonal) + 2 * norm_squared(tensor.across));
}

// The mean of r r is a^2 (5 e e - j j + j^2 I) / 2, and that of r is -3 a e / 2.
OrbitShape Tide::rate_of(const Orbit& orbit, bool is_quenched) const {
  const double a = orbit.kepler.semi_major_axis();
  const OrbitShape shape = orbit.kepler.shape();
  const auto& [e, j] = shape;
  const double factor = a * a / (2 * std::sqrt(orbit.kepler.gm * a));
  const Vec3 by_j = -factor * tensor.times(j);
  if (is_quenched) {
    return tilt_of(shape, (mean_square_radius(shape) / norm_squared(j)) * cross(j, by_j));
  }
  const double trace = tensor.diagonal.x + tensor.diagonal.y + tensor.diagonal.z;
  const Vec3 dipole = orbit.is_pinned() ? (-3 / a) * pull : Vec3{};
  const Vec3 by_e = factor * (5 * tensor.times(e) - trace * e + dipole);
  return {cross(j, by_e) + cross(e, by_j), cross(j, by_j) + cross(e, by_e)};
}

Ring::Ring(const Orbit& orbit, double semi_major_axis, bool is_quenched)
    : k2_(semi_major_axis * semi_major_axis / 4),
      per_momentum_(1 / std::sqrt(orbit.kepler.gm * semi_major_axis)),
      is_quenched_(is_quenched) {
  if (is_quenched) return;
  const double share = orbit.share();
  k1_ = orbit.is_pinned() ? -1.5 * semi_major_axis : 0;
  k3_ = -5.0 / 12 * (1 - 2 * share) * k2_ * semi_major_axis;
  k4_ = (1 - 3 * share * (1 - share)) * k2_ * k2_ / 4;
}

[[gnu::flatten]] Ring::Coupling Ring::coupling(const OrbitShape& shape, Vec3 position) const {
  if (!is_quenched_) return expansion(shape, position);
  const Coupling circle = expansion({{}, shape.j / norm(shape.j)}, position);
  const double factor = mean_square_radius(shape);
  return {factor * circle.potential, factor * circle.gradient,
          tilt_of(shape, factor * circle.rate.j)};
}

[[gnu::flatten]] double Ring::potential(const OrbitShape& shape, Vec3 position) const {
  return coupling(shape, position).potential;
}

// For a perturber in the direction n, the averages depend on p = n . e, q = n . j and w = e . e.
Ring::Coupling Ring::expansion(const OrbitShape& shape, Vec3 position) const {
  const auto& [e, j] = shape;
  const double y = 1 / norm(position);
  const Vec3 n = y * position;
  const double p = dot(n, e);
  const double q = dot(n, j);
  const double w = norm_squared(e);
  const double u = 1 - w - q * q;
  const double p2 = p * p;
  const double y2 = y * y;
  const double c1 = k1_ * y2;
  const double c2 = k2_ * y2 * y;
  const double c3 = k3_ * y2 * y2;
  const double c4 = k4_ * y2 * y2 * y;

  const double f2 = 3 * u + 15 * p2 - 2 - 3 * w;
  const double f3 = 45 * u + 105 * p2 - 36 - 27 * w;  // Times p.
  const double f4 = 105 * (21 * p2 * p2 + 14 * p2 * u + u * u) -
                    30 * (u * (4 + 3 * w) + 21 * p2 * (2 + w)) + 24 + w * (120 + 45 * w);
  const double by_u = 3 * c2 + 45 * c3 * p + c4 * (1470 * p2 + 210 * u - 120 - 90 * w);
  const double by_p =
      c1 + 30 * c2 * p + c3 * (f3 + 210 * p2) + c4 * p * (8820 * p2 + 2940 * u - 1260 * (2 + w));
  const double by_q = -2 * q * by_u;
  const double by_w = -by_u - 3 * c2 - 27 * c3 * p + c4 * (120 + 90 * (w - u) - 630 * p2);
  const double outward =
      -2 * c1 * p - 3 * c2 * f2 - 4 * c3 * p * f3 - 5 * c4 * f4 - by_p * p - by_q * q;

  const Vec3 j_n = cross(j, n);
  const Vec3 e_n = cross(e, n);
  return {c1 * p + c2 * f2 + c3 * p * f3 + c4 * f4,
          y * (outward * n + by_p * e + by_q * j),
          {per_momentum_ * (by_p * j_n + (2 * by_w) * cross(j, e) + by_q * e_n),
           per_momentum_ * (by_q * j_n + by_p * e_n)}};
}

OrbitShape rate_under(const KeplerOrbit& orbit, double semi_major_axis, Vec3 acceleration) {
  const auto& [gm, r, v] = orbit;
  const Vec3 torque = cross(r, acceleration);
  return {(1 / gm) * (cross(acceleration, cross(r, v)) + cross(v, torque)),
          (1 / std::sqrt(gm * semi_major_axis)) * torque};
}

bool are_planets(const Orbit& inner, const Orbit& outer) {
  const double heaviest =
      std::max(inner.second_gm / inner.first_gm, outer.second_gm / outer.first_gm);
  return inner.first == outer.first && heaviest <= thresholds::heaviest_planet;
}

double clearance(const Orbit& inner, const Orbit& outer, bool is_crowded) {
  const auto [a, e] = inner.kepler.elements();
  const auto [outer_a, outer_e] = outer.kepler.elements();
  if (!(a > 0 && outer_a > 0 && outer_e < 1)) return 0;
  const double pericentre = outer_a * (1 - outer_e);
  const Vec3 axis = cross(inner.kepler.separation, inner.kepler.velocity);
  const Vec3 outer_axis = cross(outer.kepler.separation, outer.kepler.velocity);
  const double inclination = std::atan2(norm(cross(axis, outer_axis)), dot(axis, outer_axis));
  const double masses = (outer.first_gm + outer.second_gm) / (inner.first_gm + inner.second_gm);
  const double least = 2.8 * a * std::pow(masses * (1 + outer_e) / std::sqrt(1 - outer_e), 0.4) *
                       (1 - 0.3 * inclination / std::numbers::pi);

  if (!are_planets(inner, outer)) return pericentre / least;
  const double shares = inner.second_gm / inner.first_gm + outer.second_gm / outer.first_gm;
  const double hill = std::cbrt(shares / 3) * (a + outer_a) / 2;
  if (outer_a < thresholds::least_planet_spacing * a) return 0;
  const double gap = std::max(
      (is_crowded ? thresholds::crowded_hill_radii : thresholds::hill_radii) * hill, a / 10);
  return std::max(pericentre / least, (pericentre - a * (1 + e)) / gap);
}

double clearance(Tree tree) {
  double least = HUGE_VAL;
  if (tree.empty()) return least;
  for (const Tree part : parts_of(tree)) {
    if (!part.empty())
      least =
          std::min({least, clearance(part.back(), tree.back(), part.size() > 1), clearance(part)});
  }
  return least;
}

}  // namespace kickdrift::orbits
