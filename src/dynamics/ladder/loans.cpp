#include "dynamics/ladder/loans.hpp"

#include "core/constants.hpp"
#include "dynamics/ladder/groups.hpp"
#include "dynamics/ladder/tides.hpp"

namespace kickdrift::ladder {

void Loans::begin(HeldBodies* held) {
  held_ = held;
  is_loaded_ = is_stale_ = false;
  held_pairs_.clear();
  saved_.clear();
}

// A body that is not calm is only lent, so that may be said of one too many.
HeldBody Loans::held_form(std::uint32_t slot) const {
  HeldBody form{.position = bodies_.position[slot],
                .velocity = bodies_.velocity[slot],
                .jerk = bodies_.jerk.empty() ? Vec3{} : bodies_.jerk[slot],
                .extent = plan_.rules.close_range->extent_of(slot),
                .size = bodies_.scale[slot].size,
                .slot = slot,
                .doublings = doublings_of(bodies_.widening[slot])};
  form.extent.gm = bodies_.gm[slot];
  if (form.doublings > 0 || slot == bodies_.pinned_slot()) return form;
  if (!bodies_.has_orbits(slot)) {
    form.calm_from = -HUGE_VAL;
    form.calm_until = HUGE_VAL;
    return form;
  }
  const Body& body = bodies_.interior(slot);
  if (body.near_tide > 0 || plan_.rules.must_part(body, bodies_.scale[slot].frequency)) return form;
  constexpr double margin = 0.999;
  const double quiet = margin * body.quiet_time;
  const double patience = margin * far_tide_patience(bodies_, slot, plan_);
  form.calm_from = std::max(body.epoch - quiet, body.far_time - patience);
  form.calm_until = std::min(body.epoch + quiet, body.far_time + patience);
  return form;
}

void Loans::list_slots() {
  listed_.clear();
  for (std::uint32_t slot = 0; slot < bodies_.size(); ++slot) {
    if (!bodies_.is_empty(slot)) listed_.push_back(slot);
  }
}

void Loans::load() {
  list_slots();
  sent_.resize(listed_.size());
  for_each_index(listed_.size(), slots_per_batch,
                 [&](std::size_t k) { sent_[k] = held_form(listed_[k]); });
  held_->load(sent_, bodies_.size());
  places_.assign(bodies_.size(), no_member);
  lent_slots_.clear();
  moves = {};
  is_loaded_ = true;
}

void Loans::relist() {
  list_slots();
  gm_.clear();
  for (const std::uint32_t slot : listed_) gm_.push_back(bodies_.gm[slot]);
  held_->relist(listed_, gm_);
}

HeldStep Loans::rules_of(const Frame& frame, double dt) const {
  const few_body::Rules& rules = plan_.rules;
  return {.time = frame.clock.time,
          .dt = dt,
          .widths = plan_.widths(/*to_move=*/true),
          .reaches = plan_.reaches(0),
          .rounding = plan_.rounding_in(dt),
          .calm_residual = Residuals::calm_limit(plan_),
          .joining_frequency = rules.fast_frequency(/*is_joined=*/false),
          .least_flyby = plan_.least_flyby,
          .relativistic_size = rules.close_range->relativistic_size(),
          .speed_of_light = rules.close_range->any() ? constants::speed_of_light : 0,
          .field_time = plan_.gravity.field.empty() ? 0 : field_time(dt, rules.tolerance),
          .origin = frame.origin,
          .origin_acceleration = frame.acceleration};
}

void Loans::borrow(const Frame& frame, double dt, Rung& top, std::vector<Vec3>& pulls) {
  start_ = frame.clock.time;
  has_looked_ = false;
  had_jerks_ = !bodies_.jerk.empty();
  moves = {};
  held_->lend(rules_of(frame, dt), loan_);

  for (const std::uint32_t slot : lent_slots_) places_[slot] = no_member;
  lent_slots_.clear();
  order_.clear();
  for (std::uint32_t k = 0; k < loan_.bodies.size(); ++k)
    order_.emplace_back(loan_.bodies[k].slot, k);
  std::ranges::sort(order_);
  top.members.resize(order_.size());
  pulls.resize(order_.size());
  for (std::uint32_t k = 0; k < order_.size(); ++k) {
    const LentBody& lent = loan_.bodies[order_[k].second];
    bodies_.position[lent.slot] = lent.position;
    bodies_.velocity[lent.slot] = lent.velocity;
    if (had_jerks_) bodies_.jerk[lent.slot] = lent.jerk;
    top.members[k] = member_in(bodies_, lent.slot, plan_);
    top.members[k].width = lent.width;
    pulls[k] = lent.pull;
    const Saved& saved = saved_.emplace_back(Saved{bodies_.at(lent.slot), lent.jerk});
    for (const std::uint32_t row : orbits::rows_of(saved.body)) {
      lent_slots_.push_back(bodies_.slot_of(row));
      places_[lent_slots_.back()] = k;
    }
  }
  list_pairs(top);
}

/// A lent body's neighbours are all lent.
void Loans::list_pairs(Rung& top) {
  held_pairs_.clear();
  order_.clear();
  for (const RowPair pair : loan_.pairs) {
    if (is_lent(pair.first)) {
      order_.emplace_back(places_[pair.first], places_[pair.second]);
    } else {
      held_pairs_.push_back(pair);
    }
  }
  std::ranges::sort(order_);
  top.unlisted = 0;
  top.pairs.clear();
  for (const auto& [first, second] : order_) top.pairs.emplace_back(first, second, 0, 0);
}

FieldPower Loans::sum(const FieldView& field, std::span<const Member> members,
                      std::span<Vec3> pulls, const Closing* closing) {
  probes_.clear();
  for (const Member& member : members) probes_.push_back({member.probe, member.slot});
  return held_->sum(std::exchange(moves, {}), plan_.radius, field, probes_, pulls, closing);
}

void Loans::add_held(double time, PointMasses& others) {
  if (!is_active() || !is_loaded_) return;
  {
    const std::scoped_lock lock(looking_);
    if (!has_looked_) held_->fetch(fetched_);
    has_looked_ = true;
  }
  std::size_t count = others.size();
  others.resize(count + listed_.size());
  for (const std::uint32_t slot : listed_) {
    const HeldBody& body = fetched_[slot];
    if (!is_lent(slot))
      others.set(count++, body.extent.gm, body.position + (time - start_) * body.velocity);
  }
  others.resize(count);
}

void Loans::give_back(std::span<const Member> members) {
  sent_.clear();
  for (const Member& member : members) sent_.push_back(held_form(member.slot));
  held_->take_back(sent_);
  saved_.clear();
  is_stale_ = true;
  // It is seldom that a held body has erred and so may have become wider, or that jerks are
  // dropped.
  if (!held_->errors().rough.empty() || (had_jerks_ && bodies_.jerk.empty())) call_off();
}

/// The host's own are newer than the back end's, or the same.
void Loans::fetch() {
  if (!std::exchange(is_stale_, false)) return;
  held_->fetch(fetched_);
  for_each_index(listed_.size(), slots_per_batch, [&](std::size_t k) {
    const std::uint32_t slot = listed_[k];
    if (is_lent(slot)) return;
    bodies_.position[slot] = fetched_[slot].position;
    bodies_.velocity[slot] = fetched_[slot].velocity;
    if (!bodies_.jerk.empty()) bodies_.jerk[slot] = fetched_[slot].jerk;
  });
}

void Loans::call_off() {
  fetch();
  is_loaded_ = false;
}

void Loans::rewind() {
  bodies_.jerk.resize(had_jerks_ ? bodies_.size() : 0);
  is_stale_ = true;
  call_off();
  for (; !saved_.empty(); saved_.pop_back()) {
    Saved& saved = saved_.back();
    if (had_jerks_) bodies_.jerk[bodies_.slot_of(saved.body.row)] = saved.jerk;
    for (const Orbit& orbit : saved.body.orbits) bodies_.erase(orbit.second);
    bodies_.put(std::move(saved.body));
  }
}

void Loans::add_bound_pairs(std::vector<RowPair>& pairs) const {
  if (held_pairs_.empty()) return;
  for (const RowPair pair : held_pairs_) {
    if (bodies_.orbit_of(pair.first, pair.second).energy() < 0) pairs.push_back(pair);
  }
  std::ranges::sort(pairs);
}

}  // namespace kickdrift::ladder
