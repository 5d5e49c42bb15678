#include "dynamics/ladder/passages.hpp"

#include "dynamics/few_body/secular.hpp"
#include "dynamics/ladder/costs.hpp"
#include "dynamics/ladder/tides.hpp"

namespace kickdrift::ladder {
namespace {

constexpr std::size_t hosts_per_batch = 12;

Vec3 offset_midway(const Member& from, const Member& to, double duration) {
  return to.probe - from.probe + duration / 2 * (to.velocity - from.velocity);
}

/// A body's orbit as its perturbers feel it from `time` on, which is brought up to date if need be.
orbits::Ring ring_of(Slots& bodies, std::uint32_t slot, const Plan& plan, double time,
                     double duration, Effort& effort) {
  Body& body = bodies.interior(slot);
  const double precession = precession_rate(body, plan);
  const bool is_quenched = precession * duration > 1;
  const double turn2 = norm_squared(body.turn.e) + norm_squared(body.turn.j);
  // A body that is quiet for longer than its drift can be taken to that drift's start.
  if (turn2 > largest_turn(plan) * largest_turn(plan) ||
      (!is_quenched && precession * (time + duration / 2 - body.epoch) > 0.3)) {
    few_body::catch_up(body, time, plan.rules, effort);
    bodies.measure(slot);
  }
  const Orbit& orbit = body.orbits.back();
  return {orbit, orbit.kepler.semi_major_axis(), is_quenched};
}

}  // namespace

void note_passages(const Rung& rung, const Pair& pair, const Slots& bodies, const Plan& plan,
                   double duration, std::vector<Passage>& found) {
  const double distance =
      norm(offset_midway(rung.members[pair.first], rung.members[pair.second], duration));
  for (const Passage each : {Passage{pair.first, pair.second}, {pair.second, pair.first}}) {
    const Member& host = rung.members[each.host];
    if (!host.has_orbits) continue;
    const orbits::OrbitScale& scale = bodies.scale[host.slot];
    const double strength =
        orbits::disturbance(scale, rung.members[each.perturber].gm, distance).strength;
    if (strength * scale.frequency * plan.rules.step >
        thresholds::least_turn_per_error * plan.rules.shape_error()) {
      found.push_back(each);
    }
  }
}

void Passages::sort_by_host(std::size_t members) {
  ends_.assign(members, 0);
  hosts_.clear();
  for (const Passage& each : list_) {
    if (ends_[each.host]++ == 0) hosts_.push_back(each.host);
  }
  std::uint32_t size = 0;
  for (const std::uint32_t host : hosts_) size += std::exchange(ends_[host], size) + 1;
  kicked_.resize(size);
  for (const Passage& each : list_) kicked_[ends_[each.host]++] = each.perturber;
  for (const std::uint32_t host : hosts_) kicked_[ends_[host]++] = host;
}

Effort Passages::act(const Rung& rung, Slots& bodies, const Plan& plan, double time,
                     double duration) {
  if (list_.empty()) return {};
  sort_by_host(rung.members.size());
  kicks_.resize(kicked_.size());
  const auto kicks_of = [&](std::size_t k) {
    const std::uint32_t first = k == 0 ? 0 : ends_[hosts_[k - 1]];
    return std::span(kicks_).subspan(first, ends_[hosts_[k]] - first);
  };

  auto effort = sum_over<Effort>(hosts_.size(), hosts_per_batch, [&](std::size_t k, Effort& sum) {
    const Member& host = rung.members[hosts_[k]];
    const std::span<Kick> kicks = kicks_of(k);
    Body& body = bodies.interior(host.slot);
    if (body.orbits.size() == 1 && body.orbits[0].motion == Motion::followed) {
      std::ranges::fill(kicks, Kick{.slot = bodies.pinned_slot()});
      return;
    }
    const orbits::Ring ring = ring_of(bodies, host.slot, plan, time, duration, sum);
    const OrbitShape shape = body.orbits.back().kepler.shape();
    const double impulse = duration * body.orbits.back().reduced_gm();
    Vec3 recoil;
    for (Kick& kick : kicks.first(kicks.size() - 1)) {
      const Member& other = rung.members[kicked_[&kick - kicks_.data()]];
      const auto coupling = ring.coupling(shape, offset_midway(host, other, duration));
      body.turn += (duration * other.gm) * coupling.rate;
      kick = {impulse * coupling.gradient, 0, other.slot};
      recoil -= other.gm * kick.change;
      sum.work += cost::passage;
    }
    kicks.back() = {recoil / host.gm, 0, host.slot};
  });

  const auto send = [&](std::size_t first, std::size_t end, const auto& post) {
    for (std::size_t k = first; k < end; ++k) {
      if (kicks_[k].slot != bodies.pinned_slot()) post(kicks_[k].slot, &kicks_[k]);
    }
  };
  scatter_.run(kicks_.size(), 2 * pairs_per_batch, bodies.size(), send,
               [&](std::uint32_t slot, Kick* kick) {
                 Vec3& velocity = bodies.velocity[slot];
                 kick->work = bodies.gm[slot] * dot(kick->change, velocity + kick->change / 2);
                 velocity += kick->change;
               });
  for_each_index(hosts_.size(), 8 * hosts_per_batch, [&](std::size_t k) {
    Body& body = bodies.interior(rung.members[hosts_[k]].slot);
    for (const Kick& kick : kicks_of(k)) body.energy -= kick.work;
  });
  return effort;
}

}  // namespace kickdrift::ladder
