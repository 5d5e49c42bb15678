#include "dynamics/ladder/ladder.hpp"

#include "dynamics/ladder/conditions.hpp"
#include "dynamics/ladder/costs.hpp"

namespace kickdrift::ladder {
namespace {

/// By then a step is 1e-12 of the longest. A body that needs less has hit the centre of a field.
constexpr int deepest_rung = 40;

/// Of the members of a rung: those that have yet to take the field, and those that leave it again.
struct FieldShares {
  std::size_t owing = 0;
  std::size_t leaving = 0;

  void operator+=(const FieldShares& more) { *this = {owing + more.owing, leaving + more.leaving}; }
};

}  // namespace

/// One step of one rung, as a system for `take_step`.
class Ladder::Step {
 public:
  Step(Ladder& ladder, Crowd& crowd, double time, bool ends_top_step)
      : ladder_(ladder),
        crowd_(crowd),
        rung_(crowd.rung),
        bodies_(ladder.bodies),
        depth_(crowd.rung.depth),
        time_(time),
        ends_top_step_(ends_top_step) {}

  void take(double dt) {
    dt_ = dt;
    ladder_.prepare(crowd_, time_, dt);
    take_step(ladder_.recipe_, dt, *this);
    if (ladder_.is_dense(depth_)) keep_jerks();
    const auto book = [&](std::size_t k, double& restored) {
      const Trace& trace = rung_.traces[k];
      if (trace.slot == bodies_.pinned_slot()) return;
      double residual = trace.residual();
      if (restore(trace)) {
        restored -= trace.gm * residual;
        residual *= thresholds::unrestored_share;
      }
      if (trace.gm > 0) {
        ladder_.residuals.add(trace.slot, trace.gm * residual);
      } else {
        ladder_.residuals.add_tracer(trace.slot, ladder_.plan_.typical_gm * residual);
      }
    };
    crowd_.outcome.effort.restored +=
        sum_over<double>(rung_.traces.size(), 4 * members_per_batch, book);
  }

  void update_forces(double displacement) {
    if (kicks_ == 1 && displacement == 0 && predict_forces()) return;
    for_each_member([&](Member& member) {
      member.probe = bodies_.position[member.slot] + displacement * acceleration_of(member);
      member.pull = {};
    });
    const bool is_dense = ladder_.is_dense(depth_);
    if (is_dense && ends_top_step_ && kicks_ == 2) {
      const Closing closing{ladder_.recipe_.operations.back().weight * dt_,
                            may_predict() && !is_noisy()};
      ladder_.sum_dense(crowd_, displacement, &closing);
    } else if (is_dense) {
      ladder_.sum_dense(crowd_, displacement);
    }
    const std::span<const Pair> pairs = is_dense ? rung_.corrections : rung_.pairs;
    rung_.add_pulls(pairs, is_dense ? ladder_.shell_of(depth_) : Shell{});
    if (rung_.has_field) add_field(displacement);
  }

  void kick(double dt) {
    if (depth_ == 0) {
      ladder_.frame.kick(dt);
      ladder_.loans_.moves = {.kick = kicks_, .kick_dt = dt};
    }
    // A trace needs the velocities before the kick. Mostly that of its own member is all.
    const bool is_plain = rung_.has_plain_traces;
    if (!is_plain) {
      for_each_index(rung_.traces.size(), members_per_batch,
                     [&](std::size_t k) { note_kick(rung_.traces[k], dt); });
    }
    for_each_index(rung_.members.size(), members_per_batch, [&](std::size_t k) {
      if (is_plain) note_kick(rung_.traces[k], dt);
      Member& member = rung_.members[k];
      member.velocity = bodies_.velocity[member.slot] += dt * acceleration_of(member);
      member.trend = trend_after(kicks_, member.trend, member.pull);
    });
    ++kicks_;
    if (depth_ == 0) ladder_.has_kicked_ = true;
  }

  void drift(double duration) {
    if (depth_ == 0) {
      ladder_.frame.drift(duration);
      ladder_.loans_.moves.drift = duration;
    }
    const bool is_dense = ladder_.is_dense(depth_);
    if (is_dense) ladder_.is_summed_[depth_] = false;
    Outcome& outcome = crowd_.outcome;
    const std::size_t seen = outcome.regroupings.size();
    crowd_.share_out(bodies_, ladder_.plan_, time_, duration);
    if (ladder_.is_dense(depth_ + 1)) {
      Crowd& next = crowd_.first_below();
      ladder_.step_crowd(next, time_, duration, ends_top_step_ && kicks_ == 2);
      outcome.add(next.outcome);
    } else {
      ladder_.move_below(crowd_, time_, duration);
    }
    time_ += duration;
    if (outcome.regroupings.size() == seen) return;
    rung_.follow(std::span(outcome.regroupings).subspan(seen), bodies_);
    if (depth_ + 1 == ladder_.plan_.dense_rungs) ladder_.forget_sums();
    if (is_dense) rung_.list_corrections(ladder_.shell_of(depth_));
  }

 private:
  template <class Work>
  void for_each_member(const Work& work) {
    for_each_index(rung_.members.size(), members_per_batch,
                   [&](std::size_t k) { work(rung_.members[k]); });
  }

  [[gnu::always_inline]] void note_kick(Trace& trace, double dt) const {
    const Member& member = rung_.members[trace.member];
    Vec3 position = member.probe;
    Vec3 velocity = bodies_.velocity[member.slot] + dt / 2 * acceleration_of(member);
    Vec3 pull = member.pull;
    if (trace.partner != no_member) {
      const Member& partner = rung_.members[trace.partner];
      position -= partner.probe;
      velocity -= bodies_.velocity[partner.slot] + dt / 2 * acceleration_of(partner);
      pull -= acceleration_of(partner);
    }
    trace.note(kicks_, dt, position, velocity, pull);
  }

  /// Two bodies that swing round each other are kicked alike, and their errors cancel. The point
  /// mass takes no kick, so shorter steps would hardly cure its partner's. That is given back.
  bool restore(const Trace& trace) {
    if (ladder_.has_swung_.empty() || ladder_.has_swung_[trace.slot] == 0 || !trace.is_of_body)
      return false;
    if (trace.partner != no_member && rung_.members[trace.partner].slot != bodies_.pinned_slot())
      return false;
    Vec3& velocity = bodies_.velocity[trace.slot];
    const double share = 2 * trace.residual() / norm_squared(velocity);
    if (!(std::abs(share) < thresholds::largest_restored)) return false;
    velocity = std::sqrt(1 - share) * velocity;
    return true;
  }

  /// The pull at the middle serves only to displace the bodies for the force gradient, so its
  /// extrapolation is good enough, and saves one sum in three.
  bool predict_forces() {
    if (!ladder_.is_dense(depth_) || ladder_.jerks_of(depth_).empty()) return false;
    const std::vector<Vec3>& jerks = ladder_.jerks_of(depth_);
    for_each_member([&](Member& member) { member.pull += dt_ / 2 * jerks[member.slot]; });
    if (depth_ == 0) {
      ladder_.loans_.moves.look_ahead = dt_ / 2;
      ladder_.frame.update_forces(ladder_.plan_.gravity, 0,
                                  [](const FieldView&) { return FieldPower{}; });
    }
    return true;
  }

  /// A changing field's work needs both sums.
  bool may_predict() const {
    const std::size_t count =
        ladder_.is_borrowing_ ? ladder_.loans_.body_count() : rung_.members.size();
    return count >= thresholds::fewest_for_prediction && ladder_.plan_.gravity.history.empty();
  }

  /// Whether the step is too short a part of a whole one to give a trend.
  bool is_noisy() const {
    const few_body::Rules& rules = ladder_.plan_.rules;
    return std::ldexp(std::abs(dt_), depth_ + rules.halvings + 4) < rules.step;
  }

  void keep_jerks() {
    std::vector<Vec3>& jerks = ladder_.jerks_of(depth_);
    if (!may_predict()) return jerks.clear();
    if (is_noisy()) return;
    jerks.resize(bodies_.size());
    const std::span slots = ladder_.residuals.slots();
    for_each_index(slots.size(), 8 * members_per_batch, [&](std::size_t k) {
      if (bodies_.is_empty(slots[k])) jerks[slots[k]] = {};
    });
    for_each_member([&](const Member& member) { jerks[member.slot] = 2 / dt_ * member.trend; });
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
    const auto add = [&](std::size_t k, double& work) {
      Member& member = rung_.members[k];
      if (depth_ == 0 ? member.takes_field : !member.takes_field) return;
      const Vec3 pull = frame.tide(field, member.probe);
      member.pull += depth_ == 0 ? -pull : pull;
      work += cost::field_pull;
    };
    crowd_.outcome.rung_work += sum_over<double>(rung_.members.size(), members_per_batch, add);
  }

  Ladder& ladder_;
  Crowd& crowd_;
  Rung& rung_;
  Slots& bodies_;
  int depth_;
  double time_;
  double dt_ = 0;
  bool ends_top_step_;
  int kicks_ = 0;
};

void Ladder::begin(ShellSums& sums, HeldBodies* held) {
  sums_ = &sums;
  loans_.begin(held);
  summed_.resize(plan_.dense_rungs);
  jerks_.resize(plan_.dense_rungs);
  recent_work_.resize(bodies.size());
  forget_sums();
}

std::vector<std::uint8_t>& Ladder::save() {
  residuals.begin_step();
  saved_frame_ = {frame.origin, frame.clock};
  if (loans_.is_active()) return saved_.widening = bodies.widening;  // A loan keeps its own.
  saved_.assign(bodies);
  return saved_.widening;
}

void Ladder::rewind() {
  if (loans_.is_active()) {
    loans_.rewind();
    bodies.widening = saved_.widening;
  } else {
    bodies.assign(saved_);
  }
  frame = saved_frame_;
  forget_sums();
}

void Ladder::step(double dt) {
  top_.outcome.clear();
  top_work = 0;
  has_kicked_ = false;
  is_borrowing_ = loans_.is_active();
  list_top(dt);
  if (regroup_tidal()) {
    if (is_borrowing_) loans_.call_off();
    list_top(dt);
  }
  Step(*this, top_, frame.clock.time, true).take(dt);
  held_rounding = is_borrowing_ ? loans_.held().errors().rounding : Rounding{};
  if (is_borrowing_) residuals.add_held(loans_.held().errors());
  effort = std::move(top_.outcome.effort);
  rung_work = top_.outcome.rung_work;
  if (!top_.outcome.regroupings.empty() || std::isinf(plan_.radius)) restore_sum();
}

/// Below the top. An impasse goes into its outcome, so that the threads do not decide which is
/// told.
void Ladder::step_crowd(Crowd& crowd, double time, double duration, bool ends_top_step) {
  crowd.outcome.clear();
  if (crowd.rung.depth == deepest_rung) {
    const std::uint32_t row = crowd.rung.members.front().slot;
    crowd.outcome.impasse = {Impasse::Cause::at_centre, {1, row, row}};
    return;
  }
  try {
    Step(*this, crowd, time, ends_top_step).take(duration);
  } catch (const Impasse& impasse) {
    crowd.outcome.impasse = impasse;
  }
}

const Rung& Ladder::neighbours() {
  Crowd* crowd = &top_;
  while (is_dense(crowd->rung.depth + 1)) crowd = &crowd->first_below();
  return crowd->rung;
}

Vec3 Ladder::middle() const {
  return is_borrowing_ ? loans_.middle() : middle_of(bodies.position, bodies.velocity).position;
}

Effort Ladder::end_step() {
  Effort turning = turn_by_far_tides();
  if (is_borrowing_) loans_.give_back(top_.rung.members);
  return turning;
}

void Ladder::complete(std::vector<RowPair>& bound_pairs) {
  loans_.fetch();
  loans_.add_bound_pairs(bound_pairs);
}

/// Beside the point mass, the errors of stars that have changed bodies or are all one group are
/// known only as a sum. It is taken from the body that has the most kinetic energy.
void Ladder::restore_sum() {
  double error = 0;
  double most = 0;
  std::uint32_t fastest = 0;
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

void Ladder::prepare(Crowd& crowd, double time, double dt) {
  Rung& rung = crowd.rung;
  const int depth = rung.depth;
  if (depth > 0) rung.unlisted = is_dense(depth) ? 1 / shell_of(depth).outer : applied;
  if (depth > 0 && depth + 1 == plan_.dense_rungs) search(crowd, dt);
  crowd.grouping.choose(rung, bodies, dt, plan_);
  (depth == 0 ? top_work : crowd.outcome.rung_work) += cost::step * (depth == 0 ? 30 : 1);
  (depth == 0 && !is_borrowing_ ? top_work : crowd.outcome.rung_work) +=
      cost::member * static_cast<double>(rung.members.size());
  crowd.outcome.rung_work += cost::pair * static_cast<double>(rung.pairs.size());
  if (is_dense(depth)) rung.list_corrections(shell_of(depth));
  share_field(crowd, time, dt);

  rung.traces.resize(rung.members.size());
  rung.has_plain_traces = true;
  for_each_index(rung.members.size(), 2 * members_per_batch, [&](std::uint32_t k) {
    Trace& trace = rung.traces[k];
    trace.member = k;
    trace.partner = no_member;
    trace.slot = rung.members[k].slot;
    trace.is_of_body = true;
    trace.gm = rung.members[k].gm;
  });
  for (const RowPair& pair : crowd.grouping.whole_pairs()) {
    const auto [light, heavy] = std::minmax(pair.first, pair.second, [&](auto one, auto other) {
      return rung.members[one].gm < rung.members[other].gm;
    });
    std::uint32_t& partner = rung.traces[light].partner;
    if (rung.members[light].gm > 0) {
      residuals.link(rung.members[light].slot, rung.members[heavy].slot);
    } else if (partner == no_member || rung.members[heavy].gm > rung.members[partner].gm) {
      partner = heavy;
      rung.has_plain_traces = false;
    }
  }
}

/// A group takes the field on the first rung that resolves it for all its bodies, and no earlier
/// than their widening says.
void Ladder::share_field(Crowd& crowd, double time, double dt) {
  Rung& rung = crowd.rung;
  const int depth = rung.depth;
  const bool is_owed = depth == 0 ? !plan_.gravity.field.empty() : crowd.inherits_field();
  rung.has_field = rung.leaves_field = false;
  if (!is_owed) return;
  const PhasePoint origin = origin_at(time);
  if (depth == 0 && !is_summed_[0]) sum_dense(crowd, 0);
  const auto judge = [&](std::size_t k, FieldShares& shares) {
    Member& member = rung.members[k];
    const std::uint32_t slot = member.slot;
    member.takes_field = member.owes_field;
    if (!member.owes_field) return;
    ++shares.owing;
    if (slot == bodies.pinned_slot()) return;
    const PhasePoint point{origin.position + bodies.position[slot],
                           origin.velocity + bodies.velocity[slot]};
    const auto pull = depth == 0 ? std::optional(summed_[0][k] + frame.acceleration) : std::nullopt;
    if (doublings_of(bodies.widening[slot]) > depth ||
        is_hurried(plan_.gravity.field, point, pull, dt, plan_.rules.tolerance)) {
      member.takes_field = false;
      ++shares.leaving;
    }
  };
  auto shares = sum_over<FieldShares>(rung.members.size(), members_per_batch, judge);
  // Every two of a group are a whole pair, so one round reaches them all.
  for (const RowPair& pair : crowd.grouping.whole_pairs()) {
    Member& one = rung.members[pair.first];
    Member& other = rung.members[pair.second];
    if (!one.owes_field || !other.owes_field || one.takes_field == other.takes_field) continue;
    one.takes_field = other.takes_field = false;
    ++shares.leaving;
  }
  rung.leaves_field = shares.leaving > 0;
  rung.has_field = depth == 0 ? rung.leaves_field : shares.owing > shares.leaving;
}

}  // namespace kickdrift::ladder
