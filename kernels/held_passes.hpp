// What `HeldBodies` does to each body, whichever processor runs the loop.
#pragma once

#include "core/conic.hpp"
#include "core/held_bodies.hpp"

namespace kickdrift::held {

/// A lone pair is moved as a whole by the thread of its first star.
enum class Part : std::uint32_t { lent, lone, first, second };

/// A body within a step.
struct Moving {
  Vec3 position;
  Vec3 velocity;
  Vec3 probe;  ///< Of the last sum, after which the members may have been renumbered.
  Vec3 pull;
  Vec3 trend;  ///< After the last kick, the jerk.
  KickWork work;
  std::uint32_t partner = 0;
  Part part = Part::lent;
};

/// Of some bodies in one sum.
struct Load {
  Vec3 force;  ///< Between the bodies. Only rounding leaves any.
  double mass = 0;
  FieldPower power;

  void operator+=(const Load& more) {
    force += more.force;
    mass += more.mass;
    power.rate += more.power.rate;
    power.carried_pull += more.power.carried_pull;
  }
};

/// Of some bodies in one step.
struct Account {
  double residual = 0;  ///< Of the calm ones.
  double rough_count = 0;
  Rounding rounding;

  void operator+=(const Account& more) {
    residual += more.residual;
    rough_count += more.rough_count;
    rounding += more.rounding;
  }
};

/// A body's links are the number of its neighbours, times this, plus the sum of their members.
inline constexpr std::uint64_t one_link = std::uint64_t{1} << 40U;

inline constexpr std::uint32_t not_lent = ~0U;

/// The members are the bodies in the order of their slots, with no gaps.
struct Arrays {
  // By slot.
  HeldBody* start;
  Moving* moving;
  Vec3* summed;
  std::uint32_t* member_of;

  // By member.
  std::uint32_t* slot_of;
  const double* mass;
  Vec3* probe;
  Vec3* velocity;
  double* width;
  double* reach;
  unsigned long long* links;
  std::uint32_t* lent_as;  ///< Its place among the lent ones of a sum.
  RoughBody* verdict;      ///< Its residual is zero unless it is rough.
  std::uint32_t count;
};

/// Lets the step of a member stand, unless the host has taken it.
KD_HOST_DEVICE inline void keep_step(const Arrays& all, std::uint32_t member) {
  const std::uint32_t slot = all.slot_of[member];
  Moving& body = all.moving[slot];
  if (body.part == Part::lent) return;
  HeldBody& start = all.start[slot];
  start.position = body.position;
  start.velocity = body.velocity;
  start.jerk = body.trend;
  body.part = Part::lent;
}

/// One that comes from the host.
KD_HOST_DEVICE inline void receive(const Arrays& all, const HeldBody& body) {
  all.start[body.slot] = body;
  all.probe[all.member_of[body.slot]] = body.position;
}

/// The positions or the velocities of the members at the start of a step.
template <bool OfPositions>
struct Column {
  const Arrays& all;

  KD_HOST_DEVICE std::size_t size() const { return all.count; }
  KD_HOST_DEVICE Vec3 operator[](std::size_t member) const {
    const HeldBody& body = all.start[all.slot_of[member]];
    return OfPositions ? body.position : body.velocity;
  }
};

KD_HOST_DEVICE inline void prepare_search(const Arrays& all, const HeldStep& step,
                                          PhasePoint middle, std::uint32_t member) {
  const HeldBody& body = all.start[all.slot_of[member]];
  const double width = step.widths.of(body.extent.gm, body.position - middle.position,
                                      body.velocity - middle.velocity, body.doublings);
  all.velocity[member] = body.velocity;
  all.width[member] = width;
  all.reach[member] = step.reaches.of(body.size, width);
  all.links[member] = 0;
}

/// Whether the host would do nothing with a body but kick it and drift it.
KD_HOST_DEVICE inline bool is_calm(const HeldBody& body, Vec3 pull, const HeldStep& step) {
  const double end = step.time + step.dt;
  if (!(body.calm_from < std::fmin(step.time, end) && std::fmax(step.time, end) < body.calm_until))
    return false;
  if (step.field_time == 0) return true;
  const double speed = norm(step.origin.velocity + body.velocity);
  const double nearest = norm(step.origin.position + body.position) - speed * std::fabs(step.dt);
  return speed * step.field_time < nearest &&
         1.5 * norm(pull + step.origin_acceleration) * step.field_time * step.field_time < nearest;
}

/// Whether Kepler's equation is all that two stars need: they will not be joined, logged as a
/// flyby, meet, or precess. The margins allow for what the kicks do to their orbit.
KD_HOST_DEVICE inline bool is_plain(const HeldBody& one, const HeldBody& other,
                                    const HeldStep& step) {
  if (one.size > 0 || other.size > 0 || !(one.extent.gm > 0 && other.extent.gm > 0)) return false;
  const KeplerOrbit orbit{one.extent.gm + other.extent.gm, other.position - one.position,
                          other.velocity - one.velocity};
  const double distance = norm(orbit.separation);
  const double speed2 = norm_squared(orbit.velocity);
  const double momentum2 = norm_squared(cross(orbit.separation, orbit.velocity));
  const double binding = 2 * orbit.gm / distance - speed2;  // G M / a
  if (binding > 0) {
    const double limit = step.joining_frequency * orbit.gm;
    if (!(binding * binding * binding < limit * limit)) return false;
  } else if (step.least_flyby > 0 &&
             5 * orbit.gm * orbit.gm > step.least_flyby * step.least_flyby * momentum2) {
    return false;
  }
  if (step.speed_of_light == 0) return momentum2 > 0;

  const double contact = 2 * contact_distance(one.extent, other.extent, step.speed_of_light);
  const double semi_latus_rectum = momentum2 / orbit.gm;
  // On so eccentric an orbit, all that happens at the pericentre.
  const bool is_far_out = distance > 6 * semi_latus_rectum && distance > contact &&
                          distance * distance > 4 * (binding + 2 * speed2) * step.dt * step.dt;
  return is_far_out || (momentum2 > contact * (contact * speed2 + 2 * orbit.gm) &&
                        semi_latus_rectum > 1.2 * step.relativistic_size * orbit.gm);
}

/// After the search. Returns whether the member is lent.
KD_HOST_DEVICE inline bool cast(const Arrays& all, const HeldStep& step, std::uint32_t member) {
  const auto is_calm_member = [&](std::uint32_t k) {
    const std::uint32_t slot = all.slot_of[k];
    return all.links[k] < 2 * one_link && is_calm(all.start[slot], all.summed[slot], step);
  };
  if (!is_calm_member(member)) return true;
  const std::uint32_t slot = all.slot_of[member];
  Moving body{.position = all.start[slot].position,
              .velocity = all.start[slot].velocity,
              .probe = all.start[slot].position,
              .partner = slot,
              .part = Part::lone};
  if (all.links[member] != 0) {
    const auto partner = static_cast<std::uint32_t>(all.links[member] - one_link);
    body.partner = all.slot_of[partner];
    body.part = member < partner ? Part::first : Part::second;
    // Both must come to the same answer.
    const HeldBody& first = all.start[member < partner ? slot : body.partner];
    const HeldBody& second = all.start[member < partner ? body.partner : slot];
    if (!is_calm_member(partner) || !is_plain(first, second, step)) return true;
  }
  all.moving[slot] = body;
  return false;
}

KD_HOST_DEVICE inline LentBody lent_form(const Arrays& all, std::uint32_t member) {
  const std::uint32_t slot = all.slot_of[member];
  const HeldBody& body = all.start[slot];
  return {body.position, body.velocity, body.jerk, all.summed[slot], all.width[member], slot};
}

/// A lone body or a lone pair, as one thread moves it.
class System {
 public:
  KD_HOST_DEVICE System(const Arrays& all, std::uint32_t slot) : all_(all), slot_(slot) {}

  KD_HOST_DEVICE bool is_moved() const { return is_pair() || first().part == Part::lone; }

  /// The sum has the smooth part of a pair's own pull, which its drifts hold too.
  KD_HOST_DEVICE void take_sum(Vec3 net_pull, double radius) const {
    for_each([&](std::uint32_t slot, Moving& body) { body.pull = all_.summed[slot] - net_pull; });
    if (!is_pair()) return;
    const Vec3 offset = second().probe - first().probe;
    const double r2 = norm_squared(offset);
    const Vec3 own = smooth_law::force_factor(r2, 1 / radius, 1 / (r2 * std::sqrt(r2))) * offset;
    first().pull -= gm(first().partner) * own;
    second().pull += gm(slot_) * own;
  }

  KD_HOST_DEVICE void kick(int index, double dt) const {
    for_each([&](std::uint32_t /*slot*/, Moving& body) {
      body.work.note(index, dt, body.probe, body.velocity + dt / 2 * body.pull, body.pull);
      body.velocity += dt * body.pull;
      body.trend = trend_after(index, body.trend, body.pull);
    });
  }

  KD_HOST_DEVICE void drift(double duration) const {
    Moving& one = first();
    if (!is_pair()) {
      one.position += duration * one.velocity;
      return;
    }
    Moving& other = second();
    const KeplerOrbit before = orbit();
    const KeplerOrbit after = conic::drift(before, duration);
    const double share = gm(one.partner) / before.gm;
    const Vec3 velocity = one.velocity + share * before.velocity;
    one.position += duration * velocity - share * (after.separation - before.separation);
    other.position = one.position + after.separation;
    one.velocity = velocity - share * after.velocity;
    other.velocity = one.velocity + after.velocity;
  }

  KD_HOST_DEVICE void place_probes(const Moves& moves) const {
    for_each([&](std::uint32_t slot, Moving& body) {
      const Vec3 pull = body.pull + moves.look_ahead * all_.start[slot].jerk;
      const std::uint32_t member = all_.member_of[slot];
      all_.probe[member] = body.probe = body.position + moves.displacement * pull;
      all_.lent_as[member] = not_lent;
    });
  }

  /// After the last kick. Returns its residual, times G.
  KD_HOST_DEVICE double close(const HeldStep& step, bool keeps_jerk) const {
    double residual = 0;
    for_each([&](std::uint32_t slot, Moving& body) {
      body.trend = keeps_jerk ? 2 / step.dt * body.trend : all_.start[slot].jerk;
      residual += (gm(slot) > 0 ? gm(slot) : step.widths.typical_gm) * body.work.residual();
    });
    return residual;
  }

  KD_HOST_DEVICE Rounding rounding(const HeldStep& step, Vec3 middle) const {
    if (!is_pair()) return {};
    const KeplerOrbit pair = orbit();
    const double r2 = norm_squared(pair.separation);
    return step.rounding.of(pair, 1 / (r2 * std::sqrt(r2)), gm(slot_) * gm(first().partner),
                            first().position - middle);
  }

 private:
  KD_HOST_DEVICE Moving& first() const { return all_.moving[slot_]; }
  KD_HOST_DEVICE Moving& second() const { return all_.moving[first().partner]; }
  KD_HOST_DEVICE bool is_pair() const { return first().part == Part::first; }
  KD_HOST_DEVICE double gm(std::uint32_t slot) const { return all_.start[slot].extent.gm; }

  KD_HOST_DEVICE KeplerOrbit orbit() const {
    return {gm(slot_) + gm(first().partner), second().position - first().position,
            second().velocity - first().velocity};
  }

  template <class Work>
  KD_HOST_DEVICE void for_each(const Work& work) const {
    work(slot_, first());
    if (is_pair()) work(first().partner, second());
  }

  const Arrays& all_;
  std::uint32_t slot_;
};

/// `net_pull` is what rounding has left in the last sum, whose `radius` is that of the next.
KD_HOST_DEVICE inline void move(const Arrays& all, const Moves& moves, Vec3 net_pull, double radius,
                                std::uint32_t member) {
  const System system(all, all.slot_of[member]);
  if (!system.is_moved()) return;
  system.take_sum(net_pull, radius);
  if (moves.kick >= 0) system.kick(moves.kick, moves.kick_dt);
  if (moves.drift != 0) system.drift(moves.drift);
  system.place_probes(moves);
}

KD_HOST_DEVICE inline void place_lent(const Arrays& all, const LentProbe& probe,
                                      std::uint32_t place) {
  const std::uint32_t member = all.member_of[probe.slot];
  all.probe[member] = probe.position;
  all.lent_as[member] = place;
}

/// What a sum has found, by member. The field's parts may be null.
struct Found {
  const Vec3* pulls;
  const Vec3* tides;
  const FieldPower* powers;
};

/// Writes the pulls of the first `lent` members that are, and returns this member's load.
KD_HOST_DEVICE inline Load note_sum(const Arrays& all, const Found& found, Vec3* lent_pulls,
                                    std::size_t lent, std::uint32_t member) {
  const Vec3 pull = found.pulls[member] + (found.tides != nullptr ? found.tides[member] : Vec3{});
  all.summed[all.slot_of[member]] = pull;
  if (lent > 0 && all.lent_as[member] != not_lent) lent_pulls[all.lent_as[member]] = pull;
  const double mass = all.mass[member];
  const FieldPower power = found.powers != nullptr ? found.powers[member] : FieldPower{};
  return {mass * found.pulls[member], mass, {mass * power.rate, mass * power.carried_pull}};
}

KD_HOST_DEVICE inline Account close_step(const Arrays& all, const HeldStep& step,
                                         const Closing& closing, Vec3 net_pull, Vec3 middle,
                                         std::uint32_t member) {
  const std::uint32_t slot = all.slot_of[member];
  const System system(all, slot);
  all.verdict[member] = {};
  if (!system.is_moved()) return {};
  system.take_sum(net_pull, step.widths.radius);
  system.kick(2, closing.kick_dt);
  const double residual = system.close(step, closing.keeps_jerk);
  const bool is_tracer = all.mass[member] == 0;
  if (!(std::fabs(residual) > step.calm_residual))
    return {is_tracer ? 0 : residual, 0, system.rounding(step, middle)};
  all.verdict[member] = {residual, slot, all.moving[slot].partner, is_tracer};
  return {0, 1, system.rounding(step, middle)};
}

/// The host adds up what the blocks of a loop have found, in their order.
template <class Parts>
auto total_of(const Parts& parts) {
  typename Parts::value_type total;
  for (const auto& part : parts) total += part;
  return total;
}

/// Rounding breaks Newton's third law a little, as kernels/net_force.hpp says.
KD_HOST_DEVICE inline Vec3 net_pull_of(Vec3 force, double mass) {
  return mass > 0 ? force / mass : Vec3{};
}

}  // namespace kickdrift::held
