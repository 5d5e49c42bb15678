#include "dynamics/ladder/tides.hpp"

#include "dynamics/few_body/secular.hpp"

namespace kickdrift::ladder {

using namespace orbits;

double largest_turn(const Plan& plan) {
  return std::min(thresholds::largest_turn, 2 * plan.rules.averaging_limit());
}

double precession_rate(const Body& body, const Plan& plan) {
  const ClosePair stars = plan.rules.close_range->pair_of(tree_of(body));
  return stars.is_newtonian() ? 0 : stars.precession_rate(body.orbits.back().kepler.elements());
}

Tides::Tides(const Crowd& crowd, const Slots& bodies, Loans& loans, const Frame& frame,
             const Plan& plan)
    : crowd_(crowd), bodies_(bodies), loans_(loans), frame_(frame), plan_(plan) {}

const Field& Tides::field() const {
  std::call_once(has_field_, [&] { field_ = plan_.gravity.field_at(frame_.clock); });
  return field_;
}

Vec3 Tides::origin_at(double time) const {
  const double later = time - frame_.clock.time;
  return frame_.origin.position +
         later * (frame_.origin.velocity + later / 2 * frame_.acceleration);
}

double Tides::field_tide(Vec3 position, double time) const {
  if (plan_.gravity.field.empty()) return 0;
  const Vec3 place = origin_at(time) + position;
  return place == Vec3{} ? 0
                         : 2 * norm(field_acceleration(plan_.gravity.field, place)) / norm(place);
}

void Tides::add_field(Vec3 position, double time, Tide& tide) const {
  if (!plan_.gravity.has_field()) return;

  const Vec3 origin = origin_at(time);
  const auto pull = [&](Vec3 offset) { return field_acceleration(field(), origin, offset); };
  const double distance = norm(origin + position);
  const double step = 1e-5 * (distance > 0 ? distance : plan_.length);
  const auto slope = [&](Vec3 axis) {
    return (pull(position + step * axis) - pull(position - step * axis)) / (2 * step);
  };
  const Vec3 by_x = slope({1, 0, 0});
  const Vec3 by_y = slope({0, 1, 0});
  tide.tensor.diagonal += Vec3{by_x.x, by_y.y, slope({0, 0, 1}).z};
  tide.tensor.across += Vec3{by_x.y, by_x.z, by_y.z};
}

double Tides::tidal_energy(const Body& body, double time, const Rows& group) const {
  if (!has_tidal_energy(body, plan_)) return 0;
  Rows slots;
  for (const std::uint32_t row : group) {
    const std::uint32_t slot = bodies_.slot_of(row);
    if (!bodies_.is_empty(slot)) slots.push_back(slot);
  }
  thread_local PointMasses others;
  crowd_.look_round(time, {slots.data(), slots.size()}, plan_, others);
  loans_.add_held(time, others);
  return energy_in_tide(body, {others, 0, others.size()}, origin_at(time), field());
}

double energy_in_tide(const Body& body, const Others& others, Vec3 origin, const Field& field) {
  const auto potential_at = [&](const Point& point) {
    return field_potential(field, origin, point.position) +
           others.masses.potential_at(point, others.first, others.end);
  };
  const double central = potential_at(body.centre);
  double energy = 0;
  for_each_star(body, [&](std::uint32_t /*row*/, const Point& star) {
    if (star.gm > 0) energy += star.gm * (potential_at(star) - central);
  });
  return energy;
}

bool has_tidal_energy(const Body& body, const Plan& plan) {
  const Orbit& outer = body.orbits.back();
  const double tide = std::max(body.near_tide + body.far_tide, plan.rules.typical_tide);
  return outer.is_pinned() || outer.reduced_gm() * norm_squared(outer.kepler.separation) * tide >
                                  thresholds::least_tidal_energy * plan.rules.tolerated();
}

double far_tide_patience(const Slots& bodies, std::uint32_t slot, const Plan& plan) {
  const Body& body = bodies.interior(slot);
  const OrbitScale& scale = bodies.scale[slot];
  const double lever = scale.is_pinned ? plan.length / scale.size : 1;
  const double tide = std::max(body.far_tide, lever * plan.rules.typical_tide);
  return largest_turn(plan) * scale.frequency / tide;
}

bool is_far_tide_due(const Slots& bodies, std::uint32_t slot, double time, const Plan& plan) {
  return std::abs(time - bodies.interior(slot).far_time) > far_tide_patience(bodies, slot, plan);
}

void turn_by_far_tide(Body& body, const Tide& tide, double time, const Plan& plan, Effort& effort) {
  const double elapsed = time - std::exchange(body.far_time, time);
  body.far_tide = tide.size();
  few_body::catch_up(body, time, plan.rules, effort);
  body.turn = elapsed * tide.rate_of(body.orbits.back(), precession_rate(body, plan) * elapsed > 1);
  few_body::catch_up(body, time, plan.rules, effort);
}

}  // namespace kickdrift::ladder
