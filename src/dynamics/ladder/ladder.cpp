#include "dynamics/ladder/ladder.hpp"

#include "dynamics/ladder/costs.hpp"

namespace kickdrift::ladder {
namespace {

/// By then a step is 1e-12 of the longest. A body that needs less has hit the centre of a field.
constexpr int deepest_rung = 40;

/// Of the three pulls of a step. The error of that extrapolation has no third derivative in it,
/// which would damp every flyby a little.
constexpr std::array trend_weights{0.5, -2.0, 1.5};

}  // namespace

/// One step of one rung, as a system for `take_step`.
class Ladder::Step {
 public:
  Step(Ladder& ladder, int depth, double time, bool ends_top_step)
      : ladder_(ladder),
        rung_(ladder.rungs_[depth]),
        bodies_(ladder.bodies),
        depth_(depth),
        time_(time),
        ends_top_step_(ends_top_step) {}

  void take(double dt) {
    dt_ = dt;
    ladder_.prepare(depth_, time_, dt);
    take_step(ladder_.recipe_, dt, *this);
    if (ladder_.is_dense(depth_)) keep_jerks();
    for (const Trace& trace : rung_.traces) {
      if (trace.slot == bodies_.pinned_slot()) continue;
      const double residual =
          trace.residual() * (restore(trace) ? thresholds::unrestored_share : 1);
      if (trace.gm > 0) {
        ladder_.residuals.add(trace.slot, trace.gm * residual);
      } else {
        ladder_.residuals.add_tracer(trace.slot, ladder_.plan_.typical_gm * residual);
      }
    }
  }

  void update_forces(double displacement) {
    if (kicks_ == 1 && displacement == 0 && predict_forces()) return;
    for (Member& member : rung_.members) {
      member.probe = bodies_.position[member.slot] + displacement * acceleration_of(member);
      member.pull = {};
    }
    const bool is_dense = ladder_.is_dense(depth_);
    if (is_dense) ladder_.sum_dense(depth_, displacement, ends_top_step_ && kicks_ == 2);
    const std::span<const Pair> pairs = is_dense ? rung_.corrections : rung_.pairs;
    rung_.add_pulls(pairs, is_dense ? ladder_.shell_of(depth_) : Shell{});
    if (rung_.has_field) add_field(displacement);
  }

  void kick(double dt) {
    if (depth_ == 0) ladder_.frame.kick(dt);
    for (Trace& trace : rung_.traces) {
      const Member& member = rung_.members[trace.member];
      Vec3 position = member.probe;
      Vec3 velocity = bodies_.velocity[member.slot] + dt / 2 * acceleration_of(member);
      Vec3 pull = member.pull;
      if (trace.partner != none) {
        const Member& partner = rung_.members[trace.partner];
        position -= partner.probe;
        velocity -= bodies_.velocity[partner.slot] + dt / 2 * acceleration_of(partner);
        pull -= acceleration_of(partner);
      }
      trace.note(kicks_, dt, position, velocity, pull);
    }
    for (Member& member : rung_.members) {
      member.velocity = bodies_.velocity[member.slot] += dt * acceleration_of(member);
      member.trend = (kicks_ == 0 ? Vec3{} : member.trend) + trend_weights[kicks_] * member.pull;
    }
    ++kicks_;
    ladder_.has_kicked_ = true;
  }

  void drift(double duration) {
    if (depth_ == 0) ladder_.frame.drift(duration);
    ladder_.descend(depth_, time_, duration, ends_top_step_ && kicks_ == 2);
    time_ += duration;
    if (rung_.regroupings_seen == ladder_.regroupings_.size()) return;
    rung_.follow(ladder_.regroupings_, bodies_);
    if (ladder_.is_dense(depth_)) rung_.list_corrections(ladder_.shell_of(depth_));
  }

 private:
  /// Two bodies that swing round each other are kicked alike, and their errors cancel. The point
  /// mass takes no kick, so shorter steps would hardly cure its partner's. That is given back.
  bool restore(const Trace& trace) {
    if (ladder_.has_swung_.empty() || ladder_.has_swung_[trace.slot] == 0 || !trace.is_of_body)
      return false;
    if (trace.partner != none && rung_.members[trace.partner].slot != bodies_.pinned_slot())
      return false;
    Vec3& velocity = bodies_.velocity[trace.slot];
    const double share = 2 * trace.residual() / norm_squared(velocity);
    if (!(std::abs(share) < thresholds::largest_restored)) return false;
    velocity = std::sqrt(1 - share) * velocity;
    ladder_.effort.restored -= trace.gm * trace.residual();
    return true;
  }

  /// The pull at the middle serves only to displace the bodies for the force gradient, so its
  /// extrapolation is good enough, and saves one sum in three.
  bool predict_forces() {
    if (!ladder_.is_dense(depth_) || ladder_.jerks_of(depth_).empty()) return false;
    const std::vector<Vec3>& jerks = ladder_.jerks_of(depth_);
    for (Member& member : rung_.members) member.pull += dt_ / 2 * jerks[member.slot];
    if (depth_ == 0) {
      ladder_.frame.update_forces(ladder_.plan_.gravity, 0,
                                  [](const FieldView&) { return FieldPower{}; });
    }
    return true;
  }

  void keep_jerks() {
    const Plan& plan = ladder_.plan_;
    std::vector<Vec3>& jerks = ladder_.jerks_of(depth_);
    // A changing field's work needs both sums.
    if (rung_.members.size() < thresholds::fewest_for_prediction || !plan.gravity.history.empty()) {
      return jerks.clear();
    }
    if (std::ldexp(std::abs(dt_), depth_ + plan.rules.halvings + 4) < plan.rules.step)
      return;  // Noise.
    jerks.assign(bodies_.size(), {});
    for (const Member& member : rung_.members) jerks[member.slot] = 2 / dt_ * member.trend;
  }

  /// The point mass has a pull too, which the traces of stars that it has caught need.
  Vec3 acceleration_of(const Member& member) const {
    return member.slot == bodies_.pinned_slot() ? Vec3{} : member.pull;
  }

  /// The top rung's sum has the field's tide for all, and gives it back for those that are too
  /// fast.
  void add_field(double displacement) {
    const Vec3 origin = ladder_.origin_at(time_).position +
                        (depth_ == 0 ? displacement : 0) * ladder_.undisplaced_acceleration_;
    const Field& field = ladder_.plan_.gravity.field;
    const FallingFrame frame{origin, field_acceleration(field, origin)};
    for (Member& member : rung_.members) {
      if (depth_ == 0 ? member.takes_field : !member.takes_field) continue;
      const Vec3 pull = frame.tide(field, member.probe);
      member.pull += depth_ == 0 ? -pull : pull;
      ladder_.rung_work += cost::field_pull;
    }
  }

  Ladder& ladder_;
  Rung& rung_;
  Slots& bodies_;
  int depth_;
  double time_;
  double dt_ = 0;
  bool ends_top_step_;
  int kicks_ = 0;
};

void Ladder::begin(ShellSums& sums) {
  sums_ = &sums;
  loaded_.reset();
  summed_.resize(plan_.dense_rungs);
  jerks_.resize(plan_.dense_rungs);
  for (std::vector<Vec3>& each : summed_) each.clear();
  rungs_.resize(deepest_rung + 1);
}

void Ladder::step(double dt) {
  effort = {};
  top_work = rung_work = 0;
  has_kicked_ = false;
  list_top(dt);
  if (regroup_tidal()) list_top(dt);
  Step(*this, 0, frame.clock.time, true).take(dt);
  if (!regroupings_.empty() || std::isinf(plan_.radius)) restore_sum();
}

/// Beside the point mass, the errors of stars that have changed bodies or are all one group are
/// known only as a sum. It is taken from the body that has the most kinetic energy.
void Ladder::restore_sum() {
  double error = 0;
  double most = 0;
  std::uint32_t fastest = none;
  for (std::uint32_t slot = 0; slot < has_swung_.size(); ++slot) {
    if (has_swung_[slot] == 0) continue;
    error += residuals.of(slot);
    const double kinetic = bodies.gm[slot] * norm_squared(bodies.velocity[slot]) / 2;
    if (kinetic > most) std::tie(most, fastest) = std::pair(kinetic, slot);
  }
  if (!(std::abs(error) < thresholds::largest_restored * most)) return;
  bodies.velocity[fastest] = std::sqrt(1 - error / most) * bodies.velocity[fastest];
  effort.restored -= error;
  for (std::uint32_t slot = 0; slot < has_swung_.size(); ++slot) {
    if (has_swung_[slot] != 0)
      residuals.add(slot, (thresholds::unrestored_share - 1) * residuals.of(slot));
  }
}

Shell Ladder::shell_of(int depth) const {
  return {plan_.radius_of(depth), depth == 0 ? HUGE_VAL : plan_.radius_of(depth - 1)};
}

/// The frame is at the end of the top rung's present drift.
PhasePoint Ladder::origin_at(double time) const {
  return {frame.origin.position + (time - frame.clock.time) * frame.origin.velocity,
          frame.origin.velocity};
}

void Ladder::prepare(int depth, double time, double dt) {
  Rung& rung = rungs_[depth];
  rung.regroupings_seen = regroupings_.size();
  if (depth > 0) rung.unlisted = is_dense(depth) ? 1 / shell_of(depth).outer : applied;
  if (depth > 0 && depth + 1 == plan_.dense_rungs) search(depth, dt);
  grouping_.choose(rung, bodies, depth, dt, plan_);
  (depth == 0 ? top_work : rung_work) +=
      cost::step * (depth == 0 ? 30 : 1) + cost::member * static_cast<double>(rung.members.size());
  rung_work += cost::pair * static_cast<double>(rung.pairs.size());
  if (is_dense(depth)) rung.list_corrections(shell_of(depth));
  share_field(depth, time, dt);

  rung.traces.resize(rung.members.size());
  for (std::uint32_t k = 0; k < rung.members.size(); ++k) {
    Trace& trace = rung.traces[k];
    trace.member = k;
    trace.partner = none;
    trace.slot = rung.members[k].slot;
    trace.is_of_body = true;
    trace.gm = rung.members[k].gm;
  }
  for (const Pair& pair : rung.pairs) {
    if (!pair.is_whole()) continue;
    const auto [light, heavy] = std::minmax(pair.first, pair.second, [&](auto one, auto other) {
      return rung.members[one].gm < rung.members[other].gm;
    });
    std::uint32_t& partner = rung.traces[light].partner;
    if (rung.members[light].gm > 0) {
      residuals.link(rung.members[light].slot, rung.members[heavy].slot);
    } else if (partner == none || rung.members[heavy].gm > rung.members[partner].gm) {
      partner = heavy;
    }
  }
}

/// A group takes the field on the first rung that resolves it for all its bodies, and no earlier
/// than their widening says.
void Ladder::share_field(int depth, double time, double dt) {
  Rung& rung = rungs_[depth];
  rung.has_field = false;
  if (plan_.gravity.field.empty()) return;
  const PhasePoint origin = origin_at(time);
  if (depth == 0 && summed_[0].empty()) sum_dense(0, 0, false);
  is_kept_.assign(rung.members.size(), 0);
  for (std::uint32_t k = 0; k < rung.members.size(); ++k) {
    const std::uint32_t slot = rung.members[k].slot;
    if (!rung.members[k].owes_field || slot == bodies.pinned_slot()) continue;
    const PhasePoint point{origin.position + bodies.position[slot],
                           origin.velocity + bodies.velocity[slot]};
    const auto pull = depth == 0 ? std::optional(summed_[0][k] + frame.acceleration) : std::nullopt;
    if (doublings_of(bodies.widening[slot]) > depth ||
        is_hurried(plan_.gravity.field, point, pull, dt, plan_.rules.tolerance)) {
      is_kept_[grouping_.head_of(k)] = 1;
    }
  }
  for (std::uint32_t k = 0; k < rung.members.size(); ++k) {
    Member& member = rung.members[k];
    member.takes_field = member.owes_field && is_kept_[grouping_.head_of(k)] == 0;
    rung.has_field |= member.takes_field == (depth > 0);
  }
}

void Ladder::descend(int depth, double time, double duration, bool ends_top_step) {
  if (is_dense(depth)) summed_[depth].clear();
  select(depth, time, duration);
  solve_groups(time, duration);
  Rung& next = rungs_[depth + 1];
  if (next.members.empty()) return;
  if (depth + 1 == deepest_rung) {
    const std::uint32_t row = next.members.front().slot;
    throw Impasse{Impasse::Cause::at_centre, {1, row, row}};
  }
  Step(*this, depth + 1, time, ends_top_step).take(duration);
}

/// Shares a rung's members among the next rung, the solver's tasks, and straight lines.
void Ladder::select(int depth, double time, double duration) {
  const Rung& rung = rungs_[depth];
  Rung& next = rungs_[depth + 1];
  const bool is_next_dense = is_dense(depth + 1);
  const std::size_t count = rung.members.size();
  const double usual = 1 / plan_.radius_of(depth);
  const double near2 = is_next_dense ? 0 : plan_.listed_radius() * plan_.listed_radius();

  is_kept_.assign(count, is_next_dense ? 1 : 0);
  task_of_.assign(count, none);
  sets_.reset(count);
  next.pairs.clear();
  for (const Pair& pair : is_next_dense ? rung.corrections : rung.pairs) {
    if (pair.is_whole()) {
      sets_.join(pair.first, pair.second);
      task_of_[pair.first] = task_of_[pair.second] = none - 1;
      next.pairs.push_back({pair.first, pair.second, 0, 0});
      continue;
    }
    const Member& one = rung.members[pair.first];
    const Member& other = rung.members[pair.second];
    const double distance2 = least_distance2(one, other, duration);
    if (distance2 * pair.inner * pair.inner < 1) {
      if (is_next_dense && pair.inner == usual) continue;
      is_kept_[pair.first] = is_kept_[pair.second] = 1;
      next.pairs.push_back({pair.first, pair.second, pair.inner, 0});
    } else if (distance2 < near2 && (one.has_orbits || other.has_orbits)) {
      const Vec3 midway = other.probe - one.probe + duration / 2 * (other.velocity - one.velocity);
      const double middle = time + duration / 2;
      if (one.has_orbits)
        pass_by(bodies, one.slot, other.slot, midway, middle, duration, plan_, effort);
      if (other.has_orbits)
        pass_by(bodies, other.slot, one.slot, -midway, middle, duration, plan_, effort);
    }
  }

  // A group goes down as a whole if any of its bodies must.
  for (std::uint32_t k = 0; k < count; ++k) {
    const Member& member = rung.members[k];
    if (is_kept_[k] != 0 || (member.owes_field && !member.takes_field)) is_kept_[sets_.find(k)] = 1;
  }
  next.members.clear();
  places_.resize(count);
  task_count_ = 0;
  for (std::uint32_t k = 0; k < count; ++k) {
    const Member& member = rung.members[k];
    const std::uint32_t slot = member.slot;
    const std::uint32_t head = sets_.find(k);
    places_[k] = is_kept_[head] != 0 ? next.members.size() : none;
    if (is_kept_[head] != 0) {
      next.members.push_back(member);
      next.members.back().owes_field &= !member.takes_field;
    } else if (task_of_[k] != none ||
               (member.has_orbits && needs_solver(member, depth, time + duration))) {
      add_to_task(slot, task_of_[head]);
    } else {
      bodies.position[slot] += duration * bodies.velocity[slot];
      bodies.time[slot] = time + duration;
    }
  }
  std::erase_if(next.pairs, [&](const Pair& pair) { return places_[pair.first] == none; });
  for (Pair& pair : next.pairs) pair = {places_[pair.first], places_[pair.second], pair.outer, 0};
}

/// Even if it is alone: something may happen within it, or the field may tear it apart.
bool Ladder::needs_solver(const Member& member, int depth, double until) const {
  const Body& body = bodies.interior(member.slot);
  return std::abs(until - body.epoch) > body.quiet_time || (depth > 0 && member.takes_field);
}

orbits::Rows Ladder::group_of(std::uint32_t slot) const {
  const Rung& top = rungs_[0];
  const std::uint32_t member = top.index_of(slot);
  orbits::Rows rows{bodies.row_of(slot)};
  for (const Pair& pair : top.corrections) {
    if (!pair.is_whole() || (pair.first != member && pair.second != member)) continue;
    rows.push_back(bodies.row_of(top.members[pair.first + pair.second - member].slot));
  }
  return rows;
}

}  // namespace kickdrift::ladder
