#include "dynamics/ladder/groups.hpp"

#include <boost/iterator/function_output_iterator.hpp>
#include <numeric>

#include "dynamics/ladder/conditions.hpp"

namespace kickdrift::ladder {
namespace {

/// How two bodies pass each other within a step, if they go straight on.
struct Approach {
  Approach(const Slots& bodies, std::uint32_t one, std::uint32_t other, double dt)
      : gm(bodies.gm[one] + bodies.gm[other]) {
    const Vec3 velocity = bodies.velocity[other] - bodies.velocity[one];
    distance2 =
        closest_approach_squared(bodies.position[other] - bodies.position[one], dt * velocity);
    speed2 = norm_squared(velocity);
  }

  double gm;
  double distance2;
  double speed2;
};

/// The same with the speed that their own pull adds.
struct Swing {
  Swing(const Approach& approach, double dt)
      : distance(std::sqrt(approach.distance2)),
        depth(approach.gm / distance),
        speed2(approach.speed2 + 2 * depth),
        haste2(speed2 * dt * dt / approach.distance2) {}

  /// About half the angle by which they turn each other.
  double turn() const { return distance > 0 ? depth / speed2 : 0.5; }

  double distance;
  double depth;
  double speed2;
  double haste2;  ///< The step over the time of the passage, squared.
};

/// How much the pairs of one step need the solver. They do if that is over 1.
class NeedRule {
 public:
  /// A part of a step has the radius of a `whole` one, and so needs the same groups.
  NeedRule(const Slots& bodies, double dt, double whole, const Plan& plan)
      : bodies_(bodies),
        dt_(dt),
        least_gm_(plan.typical_gm / 4),
        per_energy_(1 / (thresholds::least_group_error * plan.rules.tolerated())),
        per_stiffness_(smooth_law::central * whole * whole / 10 * per_energy_),
        averaging_limit_(plan.rules.averaging_limit()) {}

  /// A bound on `of` with no division, which few pairs pass.
  bool may_need(const Member& one, const Member& other, double inverse_radius) const {
    const double d2 = std::max(least_distance2(one, other, dt_), 0.0);
    const double d = std::sqrt(d2);
    const double d3 = d * d2;
    const double fall = (one.gm + other.gm) * dt_ * dt_;
    const double haste2_d3 = norm_squared(dt_ * (other.velocity - one.velocity)) * d + 2 * fall;
    const bool is_spoiled =
        spoiled_of(one.gm, other.gm, inverse_radius) * std::min(haste2_d3, d3) >= d2 * d2;
    const bool may_be_bound = (haste2_d3 > d3) & (10 * fall > haste2_d3);
    const bool may_linger = d * inverse_radius < thresholds::lingering_share;
    const bool is_rounded = rounded_of(one, other) > d2;
    return is_spoiled | is_rounded | may_be_bound | may_linger |
           (may_disturb(one, other.gm, d3) || may_disturb(other, one.gm, d3));
  }

  double of(const Member& one, const Member& other, double inverse_radius) const {
    const Approach approach(bodies_, one.slot, other.slot, dt_);
    if (approach.gm == 0) return 0;
    const Swing swing(approach, dt_);
    double need =
        spoiled_of(one.gm, other.gm, inverse_radius) * std::min(swing.haste2, 1.0) / swing.distance;
    need = std::max(need, rounded_of(one, other) / approach.distance2);
    if (swing.turn() > 0.1) need = std::max(need, swing.haste2);  // They may be bound.
    for (const auto& [body, perturber] : {std::pair{&one, &other}, {&other, &one}}) {
      if (!body->has_orbits) continue;
      const orbits::Disturbance felt = orbits::disturbance(
          bodies_.scale[body->slot], perturber->gm, swing.distance, std::sqrt(approach.speed2));
      need = std::max(need, felt.of_averaging() / averaging_limit_);
    }
    return lingers(one, other, inverse_radius) ? std::max(need, 2.0) : need;
  }

 private:
  /// The kicks hold a harmonic part of a pair's own pull. They miss the bend in its path, and with
  /// it this much energy at unit distance, over what a pair may lose, or less if the passage takes
  /// more than a step.
  double spoiled_of(double gm, double other_gm, double inverse_radius) const {
    const double total = gm + other_gm;
    return std::max(gm * other_gm, least_gm_ * total) * total * per_stiffness_ * inverse_radius *
           inverse_radius * inverse_radius;
  }

  /// The same for the rounding of their places, which only the solver makes up for.
  double rounded_of(const Member& one, const Member& other) const {
    const auto [x, y, z] = one.probe;
    return one.gm * other.gm * 0x1p-53 * (std::abs(x) + std::abs(y) + std::abs(z)) * per_energy_;
  }

  bool may_disturb(const Member& body, double gm, double distance3) const {
    if (!body.has_orbits) return false;
    const orbits::OrbitScale& scale = bodies_.scale[body.slot];
    const double felt = std::max(gm, thresholds::lightest_perturber * scale.gm) * scale.size *
                        scale.size * scale.size;
    return scale.is_pinned ||
           felt >= thresholds::adiabatic_haste * averaging_limit_ * scale.gm * distance3;
  }

  /// Only a bound pair does. One that passes needs the lower rungs just for a moment.
  bool lingers(const Member& one, const Member& other, double inverse_radius) const {
    const Vec3 separation = other.probe - one.probe;
    const auto is_near = [&](Vec3 offset) {
      return norm_squared(inverse_radius * offset) < std::pow(thresholds::lingering_share, 2);
    };
    const KeplerOrbit orbit{one.gm + other.gm, separation, other.velocity - one.velocity};
    return is_near(separation) && is_near(separation + dt_ * orbit.velocity) && !one.has_orbits &&
           !other.has_orbits && orbit.energy() < 0;
  }

  const Slots& bodies_;
  double dt_;
  double least_gm_;
  double per_energy_;
  double per_stiffness_;
  double averaging_limit_;
};

}  // namespace

void choose_widths(const Slots& bodies, const WidthRule& rule, PhasePoint middle,
                   std::span<Member> members) {
  for_each_index(members.size(), members_per_batch, [&](std::size_t k) {
    Member& member = members[k];
    member.width =
        rule.of(member.gm, member.probe - middle.position, member.velocity - middle.velocity,
                doublings_of(bodies.widening[member.slot]));
  });
}

void Grouping::share_widths(Rung& rung, const Slots& bodies, double dt) {
  const auto find = [&](std::size_t k, std::vector<RowPair>& found) {
    const Pair& pair = rung.pairs[k];
    const Member& one = rung.members[pair.first];
    const Member& other = rung.members[pair.second];
    if (one.width == other.width) return;
    const double d2 = std::max(least_distance2(one, other, dt), 0.0);
    const double fall = (one.gm + other.gm) * std::pow(thresholds::sudden_steps * dt, 2);
    // No width cures the error of two that differ, so those that have erred share theirs sooner.
    const int doublings =
        doublings_of(std::min(bodies.widening[one.slot], bodies.widening[other.slot]));
    const double least_turn =
        thresholds::sudden_turn * (1 - static_cast<double>(doublings) / thresholds::most_doublings);
    if (fall * fall < least_turn * least_turn * d2 * d2 * d2) return;
    const Swing swing(Approach(bodies, one.slot, other.slot, dt), dt);
    if (swing.haste2 * thresholds::sudden_steps * thresholds::sudden_steps < 1 ||
        swing.turn() < least_turn) {
      return;
    }
    found.push_back(one.width > other.width ? RowPair{pair.first, pair.second}
                                            : RowPair{pair.second, pair.first});
  };
  pair_collector_.collect(rung.pairs.size(), pairs_per_batch, sharing_, find);
  if (sharing_.empty()) return;
  std::ranges::sort(sharing_);
  candidates_.clear();
  for (const auto [wide, narrow] : sharing_)
    candidates_.emplace_back(rung.members[wide].width, narrow);
  for (const auto& [width, k] : candidates_)
    rung.members[k].width = std::max(rung.members[k].width, width);
  share_neighbours(rung);
}

void Grouping::share_neighbours(Rung& rung) {
  constexpr std::uint8_t gives = 1;
  constexpr std::uint8_t takes = 2;
  is_sharing_.assign(rung.members.size(), 0);
  for (const auto [wide, narrow] : sharing_) {
    is_sharing_[wide] |= gives;
    is_sharing_[narrow] |= takes;
  }
  const auto offer = [&](std::uint32_t wide, std::uint32_t other, std::vector<RowPair>& found) {
    if ((is_sharing_[wide] & gives) == 0) return;
    for (auto each = std::ranges::lower_bound(sharing_, wide, {}, &RowPair::first);
         each != sharing_.end() && each->first == wide; ++each) {
      if (each->second != other)
        found.push_back({std::min(each->second, other), std::max(each->second, other)});
    }
  };
  pair_collector_.collect(rung.pairs.size(), 4 * pairs_per_batch, offered_,
                          [&](std::size_t k, std::vector<RowPair>& found) {
                            offer(rung.pairs[k].first, rung.pairs[k].second, found);
                            offer(rung.pairs[k].second, rung.pairs[k].first, found);
                          });
  pair_collector_.collect(rung.pairs.size(), 4 * pairs_per_batch, listed_,
                          [&](std::size_t k, std::vector<RowPair>& listed) {
                            const Pair& pair = rung.pairs[k];
                            if (((is_sharing_[pair.first] | is_sharing_[pair.second]) & takes) != 0)
                              listed.push_back({pair.first, pair.second});
                          });
  sorter_.sort(offered_, rung.members.size());
  sorter_.sort(listed_, rung.members.size());
  offered_.erase(std::unique(offered_.begin(), offered_.end()), offered_.end());
  const auto add = [&](RowPair pair) {
    rung.pairs.emplace_back(pair.first, pair.second, rung.unlisted, 0);
  };
  std::set_difference(offered_.begin(), offered_.end(), listed_.begin(), listed_.end(),
                      boost::make_function_output_iterator(add));
}

void Grouping::choose(Rung& rung, const Slots& bodies, double dt, const Plan& plan) {
  const double radius = plan.radius_of(rung.depth);
  whole_.clear();
  if (std::isinf(radius)) {
    heads_.assign(rung.members.size(), 0);
    for (Pair& pair : rung.pairs) {
      pair.inner = 0;
      whole_.push_back({pair.first, pair.second});
    }
    return;
  }
  heads_.resize(rung.members.size());
  std::iota(heads_.begin(), heads_.end(), 0);
  const double whole = std::ldexp(plan.rules.step, -rung.depth - plan.rules.halvings);
  const NeedRule needs(bodies, dt, std::max(whole, std::abs(dt)), plan);
  // A group from above stays together if there is room: the solver may join its bodies.
  const auto was_whole = [&](const Pair& pair) { return rung.depth > 0 && pair.outer == 0; };
  const auto may_need = [&](std::size_t k) {
    Pair& pair = rung.pairs[k];
    const Member& one = rung.members[pair.first];
    const Member& other = rung.members[pair.second];
    pair.inner = 2 / ((one.width + other.width) * radius);
    return needs.may_need(one, other, pair.inner) || was_whole(pair);
  };
  const auto find = [&](std::uint32_t k, std::vector<Candidate>& found) {
    const Pair& pair = rung.pairs[k];
    const double need = needs.of(rung.members[pair.first], rung.members[pair.second], pair.inner);
    if (need > 1 || was_whole(pair)) found.emplace_back(-need, k);
  };
  candidate_collector_.collect_where(rung.pairs.size(), pairs_per_batch / 2, candidates_, may_need,
                                     find);
  if (candidates_.empty()) return;
  join_candidates(rung);
  complete(rung);
}

/// The neediest first, as far as there is room.
void Grouping::join_candidates(const Rung& rung) {
  const auto find = [&](std::uint32_t member) {
    while (heads_[member] != member) member = heads_[member];
    return member;
  };
  std::ranges::sort(candidates_);
  sizes_.assign(rung.members.size(), 1);
  grouped_.clear();
  for (const auto& [need, k] : candidates_) {
    const auto [head, other] = std::minmax({find(rung.pairs[k].first), find(rung.pairs[k].second)});
    if (head == other || sizes_[head] + sizes_[other] > thresholds::largest_group) continue;
    heads_[other] = head;
    sizes_[head] += sizes_[other];
    grouped_.push_back({head, other});
  }
  for (auto& [head, member] : grouped_) head = heads_[member] = find(member);
}

/// The solver applies the whole force between all the bodies of a group. So where the rungs above
/// have applied that of a pair, this one takes it back.
void Grouping::complete(Rung& rung) {
  pair_collector_.collect_where(
      rung.pairs.size(), 4 * pairs_per_batch, whole_,
      [&](std::size_t k) { return heads_[rung.pairs[k].first] == heads_[rung.pairs[k].second]; },
      [&](std::size_t k, std::vector<RowPair>& found) {
        Pair& pair = rung.pairs[k];
        pair.inner = 0;
        found.push_back({pair.first, pair.second});
      });
  std::erase_if(grouped_, [&](RowPair each) { return sizes_[each.first] == 2; });
  if (grouped_.empty()) return;
  std::ranges::sort(grouped_);
  const auto is_alone = [&](RowPair pair) { return sizes_[heads_[pair.first]] == 2; };
  const std::ptrdiff_t first =
      std::partition(whole_.begin(), whole_.end(), is_alone) - whole_.begin();
  const std::ptrdiff_t end = std::ssize(whole_);
  std::sort(whole_.begin() + first, whole_.end());
  const auto require = [&](RowPair pair) {
    if (std::binary_search(whole_.begin() + first, whole_.begin() + end, pair)) return;
    rung.pairs.push_back({pair.first, pair.second, rung.unlisted, 0});
    whole_.push_back(pair);
  };
  for (auto one = grouped_.begin(); one != grouped_.end(); ++one) {
    require(*one);
    for (auto other = one + 1; other != grouped_.end() && other->first == one->first; ++other) {
      require({one->second, other->second});
    }
  }
}

double field_time(double dt, double tolerance) {
  return thresholds::field_steps_per_radian * refinement_for(tolerance) * std::abs(dt);
}

bool is_hurried(const Field& field, PhasePoint point, std::optional<Vec3> pull, double dt,
                double tolerance) {
  const double time2 = std::pow(field_time(dt, tolerance), 2);
  const Vec3 travel = dt * point.velocity;
  const double ahead = -dot(point.position, travel) / norm_squared(travel);
  Vec3 nearest = point.position + (ahead > 0 ? std::min(ahead, 1.0) : 0) * travel;
  if (nearest == Vec3{}) nearest = 1e-3 * travel;
  const double r2 = norm_squared(nearest);
  if (r2 == 0) return false;
  const double crossing = norm_squared(point.velocity) * time2 / r2;
  if (pull && crossing < 1 && norm_squared(*pull) * time2 * time2 < r2 / 2) return false;
  // The speed counts as far as the field can bend the path: a gentle one may be crossed in a step.
  const double tide = std::sqrt(norm_squared(field_acceleration(field, nearest)) / r2) * time2;
  return tide > 1 || (crossing > 1 && 100 * tide * crossing > 1);
}

}  // namespace kickdrift::ladder
