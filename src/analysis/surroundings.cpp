#include "analysis/surroundings.hpp"

#include "analysis/averages.hpp"
#include "analysis/tides.hpp"

namespace kickdrift {
namespace {

/// G times the field's mass within the bodies' median distance from its centre.
double enclosed_gm(const Particles& bodies, Vec3 origin, const Field& field) {
  std::vector<Weighted> distances;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (bodies.mass[i] > 0) distances.push_back({norm(origin + bodies.position[i]), 1});
  }
  const double r = weighted_quantile(distances, 0.5);
  return r > 0 ? r * r * norm(field_acceleration(field, {r, 0, 0})) : 0;
}

}  // namespace

Surroundings::Surroundings(const Gravity& gravity, PhasePoint origin, const Bodies& bodies,
                           const Core& core)
    : gravity_(gravity),
      origin_(origin),
      is_confining_(kickdrift::is_confining(bodies, core, origin, gravity)),
      // The formula for the tide fails for a cluster that passes over the field's centre.
      has_galactic_tide_(!is_confining_ &&
                         norm(origin.position + core.centre.position) > core.radius),
      gas_gm_(gas_gm(gravity.field)) {
  if (gas_gm_ == 0 && !is_confining_) return;
  const Particles& points = bodies.points;
  const Field galaxy = terms_in(gravity.field, Role::galaxy);
  const Field gas = terms_in(gravity.field, Role::gas);
  const double field_gm = is_confining_ ? enclosed_gm(points, origin.position, galaxy) : 0;
  held_mass_ = (gas_gm_ + field_gm) / gravity.constant;
  if (field_gm > 0) held_velocity_ = -field_gm / (gas_gm_ + field_gm) * origin.velocity;

  const double rim = potential_at_infinity(galaxy);
  depth_.resize(points.size());
  double by_field = 0;
  double by_stars = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    depth_[i] = -field_potential(gas, {}, points.position[i]);
    if (!is_confining_) continue;
    const double depth = rim - field_potential(galaxy, origin.position + points.position[i]);
    depth_[i] += depth;
    if (points.mass[i] == 0) continue;
    by_field += points.mass[i] * depth;
    by_stars -= points.mass[i] * bodies.potential[i] / 2;
  }
  if (by_field > 0 && std::isfinite(by_field)) anchoring_ = by_field / (by_field + by_stars);
}

// A heavy star that swings round a fixed mass has a momentum that says nothing of the cluster.
Vec3 Surroundings::frame_velocity(double mass, Vec3 velocity) const {
  const double share = std::max(anchoring_, held_mass_ / (mass + held_mass_));
  return velocity + share * (held_velocity_ - velocity);
}

double Surroundings::jacobi_radius(double mass, Vec3 centre) const {
  const Field& field = gravity_.field;
  const double tide = has_galactic_tide_ ? tidal_strength(field, origin_.position + centre) : 0;
  return kickdrift::jacobi_radius(gravity_.constant * mass + gas_gm_,
                                  tide + added_strength(field, origin_, centre));
}

}  // namespace kickdrift
