#include "dynamics/ladder/tides.hpp"

#include "dynamics/few_body/secular.hpp"

namespace kickdrift::ladder {
namespace {

using namespace orbits;

double largest_turn(const Plan& plan) {
  return std::min(thresholds::largest_turn, 2 * plan.rules.averaging_limit());
}

double precession_rate(const Body& body, const Plan& plan) {
  const ClosePair stars = plan.rules.close_range->pair_of(tree_of(body));
  return stars.is_newtonian() ? 0 : stars.precession_rate(body.orbits.back().kepler.elements());
}

}  // namespace

Tides::Tides(const Slots& bodies, const Frame& frame, const Plan& plan)
    : bodies_(bodies), frame_(frame), plan_(plan) {}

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

Tide Tides::at(Vec3 position, double time, double nearest, const Rows& others) const {
  Tide tide;
  for (std::uint32_t slot = 0; slot < bodies_.size(); ++slot) {
    if (bodies_.gm[slot] == 0) continue;
    const Vec3 offset = bodies_.position[slot] - position;
    if (norm_squared(offset) > nearest * nearest &&
        std::ranges::find(others, bodies_.row_of(slot)) == others.end()) {
      tide.add(bodies_.gm[slot], offset);
    }
  }
  if (!plan_.gravity.has_field()) return tide;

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
  return tide;
}

double Tides::tidal_energy(const Body& body, double time, const Rows& group) const {
  if (!has_tidal_energy(body, plan_)) return 0;
  thread_local std::vector<Point> others;
  others.clear();
  for (std::uint32_t slot = 0; slot < bodies_.size(); ++slot) {
    if (bodies_.gm[slot] > 0 && std::ranges::find(group, bodies_.row_of(slot)) == group.end()) {
      others.push_back({bodies_.gm[slot], bodies_.position_at(slot, time)});
    }
  }
  return energy_in_tide(body, others, origin_at(time), field());
}

double energy_in_tide(const Body& body, std::span<const Point> others, Vec3 origin,
                      const Field& field) {
  const auto potential_at = [&](const Point& point) {
    double sum = field_potential(field, origin, point.position);
    for (const Point& other : others) {
      if (other.gm > 0) sum -= other.gm / norm(separation(point, other));
    }
    return sum;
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

void pass_by(Slots& bodies, std::uint32_t slot, std::uint32_t other, Vec3 offset, double time,
             double duration, const Plan& plan, Effort& effort) {
  const OrbitScale scale = bodies.scale[slot];
  const double strength = disturbance(scale, bodies.gm[other], norm(offset)).strength;
  if (!(strength * scale.frequency * plan.rules.step >
        thresholds::least_turn_per_error * plan.rules.shape_error()))
    return;
  Body& body = bodies.interior(slot);
  if (body.orbits.size() == 1 && body.orbits[0].motion == Motion::followed) return;

  const double precession = precession_rate(body, plan);
  const bool is_quenched = precession * duration > 1;
  const double turn2 = norm_squared(body.turn.e) + norm_squared(body.turn.j);
  // A body that is quiet for longer than its drift can be taken to that drift's start.
  if (turn2 > largest_turn(plan) * largest_turn(plan) ||
      (!is_quenched && precession * (time - body.epoch) > 0.3)) {
    few_body::catch_up(body, time - duration / 2, plan.rules, effort);
    bodies.measure(slot);
  }
  const Orbit& orbit = body.orbits.back();
  const Ring ring(orbit, orbit.kepler.semi_major_axis(), is_quenched);
  const Ring::Coupling coupling = ring.coupling(orbit.kepler.shape(), offset);
  body.turn += (duration * bodies.gm[other]) * coupling.rate;

  const auto kick = [&](std::uint32_t each, Vec3 change) {
    if (each == bodies.pinned_slot()) return;
    body.energy -= bodies.gm[each] * dot(change, bodies.velocity[each] + change / 2);
    bodies.velocity[each] += change;
  };
  const Vec3 change = (duration * orbit.reduced_gm()) * coupling.gradient;
  kick(other, change);
  kick(slot, (-bodies.gm[other] / bodies.gm[slot]) * change);
  effort.work += 15;
}

bool is_far_tide_due(const Slots& bodies, std::uint32_t slot, double time, const Plan& plan) {
  const Body& body = bodies.interior(slot);
  const OrbitScale& scale = bodies.scale[slot];
  const double lever = scale.is_pinned ? plan.length / scale.size : 1;
  const double tide = std::max(body.far_tide, lever * plan.rules.typical_tide);
  return tide * std::abs(time - body.far_time) > largest_turn(plan) * scale.frequency;
}

void turn_by_far_tide(Body& body, const Tide& tide, double time, const Plan& plan, Effort& effort) {
  const double elapsed = time - std::exchange(body.far_time, time);
  body.far_tide = tide.size();
  few_body::catch_up(body, time, plan.rules, effort);
  body.turn = elapsed * tide.rate_of(body.orbits.back(), precession_rate(body, plan) * elapsed > 1);
  few_body::catch_up(body, time, plan.rules, effort);
}

}  // namespace kickdrift::ladder
