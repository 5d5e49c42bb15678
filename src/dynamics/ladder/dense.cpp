// The passes of the ladder that go through the back end.
#include "core/stopwatch.hpp"
#include "dynamics/ladder/conditions.hpp"
#include "dynamics/ladder/costs.hpp"
#include "dynamics/ladder/ladder.hpp"

namespace kickdrift::ladder {
namespace {

// Of a member in a search below the top.
constexpr std::uint8_t is_wide = 1;  ///< Then it has all its pairs from above.
constexpr std::uint8_t has_known_pair = 2;

void fade(float& work) { work = work > 1 ? work / 2 : 0; }

template <class Work>
void timed(BackendTimes* times, double BackendTimes::*seconds, const Work& work) {
  if (times == nullptr) return work();
  const Stopwatch stopwatch;
  work();
  times->*seconds += stopwatch.seconds();
}

}  // namespace

void Ladder::forget_sums() {
  is_loaded_ = false;
  is_summed_.assign(plan_.dense_rungs, false);
}

void Ladder::list_top(double dt) {
  top_.outcome.regroupings.clear();
  has_swung_.assign(bodies.is_empty(bodies.pinned_slot()) ? 0 : bodies.size(), 0);
  if (is_borrowing_) return borrow_top(dt);
  residuals.reset(bodies.size());
  Rung& top = top_.rung;
  occupied_.count(bodies.size(), 4 * members_per_batch, 1, [&](std::uint32_t slot) {
    fade(recent_work_[slot]);
    return bodies.is_empty(slot) ? Partition::dropped : 0;
  });
  top.members.resize(occupied_.size_of(0));
  occupied_.place([&](std::uint32_t slot, std::uint8_t /*list*/, std::uint32_t place) {
    top.members[place] = member_in(bodies, slot, plan_);
  });
  // The sum at the end of the last step has sorted the bodies as a resumed run would here.
  if (!is_loaded_) load_dense(top);
  for (int depth = 1; depth < plan_.dense_rungs; ++depth) {
    is_summed_[depth] = false;
    jerks_[depth].clear();
  }

  choose_widths(bodies, plan_.widths(/*to_move=*/dt != 0),
                middle_of(bodies.position, bodies.velocity), top.members);
  search(top_, dt);
  top_.grouping.share_widths(top, bodies, dt);
}

void Ladder::borrow_top(double dt) {
  Rung& top = top_.rung;
  if (loans_.needs_load()) {
    timed(times_, &BackendTimes::sums, [&] { loans_.load(); });
    is_loaded_ = true;
    sum_held({}, 0, nullptr);
  }
  timed(times_, &BackendTimes::search, [&] { loans_.borrow(frame, dt, top, summed_[0]); });
  residuals.reset(bodies.size(), loans_.lent_slots());
  for (const Member& member : top.members) fade(recent_work_[member.slot]);
  top_work += cost::held_call;
  top_.outcome.rung_work += cost::lent_body * static_cast<double>(top.members.size());
  top_.grouping.share_widths(top, bodies, dt);
}

/// Gives a dense rung the pairs that it has not had from above.
void Ladder::search(Crowd& crowd, double dt) {
  Rung& rung = crowd.rung;
  const int depth = rung.depth;
  const std::size_t inherited = depth == 0 ? 0 : rung.pairs.size();
  const Shell shell = shell_of(depth);
  const std::size_t count = rung.members.size();
  rung.unlisted = 1 / shell.outer;
  if (std::isinf(shell.inner)) {
    rung.pairs.resize(inherited);
    for (std::uint32_t second = 1; second < count; ++second) {
      for (std::uint32_t first = 0; first < second; ++first)
        rung.pairs.push_back({first, second, 0, 0});
    }
    return;
  }
  if (!is_loaded_) load_dense(rung);
  marks_.resize(count);
  points_.resize(count);
  motions_.resize(count);
  numbers_.resize(count);
  const ReachRule reaches = plan_.reaches(depth);
  for_each_index(count, members_per_batch, [&](std::size_t k) {
    const std::uint32_t slot = rung.members[k].slot;
    const double width = depth == 0 ? rung.members[k].width : 1;
    points_[k] = bodies.position[slot];
    motions_[k] = bodies.velocity[slot];
    numbers_[k] = reaches.of(bodies.scale[slot].size, width);
    marks_[k] = depth > 0 && rung.members[k].width > 1 ? is_wide : 0;
  });
  timed(times_, &BackendTimes::search,
        [&] { sums_->find_pairs(points_, motions_, numbers_, dt, found_); });
  (depth == 0 ? top_work : crowd.outcome.rung_work) += cost::search * static_cast<double>(count);
  crowd.outcome.rung_work += cost::found_pair * static_cast<double>(found_.size());

  const auto marks_of = [&](auto pair) { return marks_[pair.first] | marks_[pair.second]; };
  known_collector_.collect(inherited, 8 * pairs_per_batch, known_,
                           [&](std::size_t k, std::vector<RowPair>& known) {
                             const Pair& pair = rung.pairs[k];
                             if (marks_of(pair) == 0) known.push_back({pair.first, pair.second});
                           });
  std::ranges::sort(known_);
  for (const RowPair pair : known_) marks_[pair.first] = has_known_pair;
  const auto add = [&](std::size_t k, std::vector<Pair>& pairs) {
    const RowPair pair = found_[k];
    if ((marks_of(pair) & is_wide) != 0) return;
    if (marks_[pair.first] == has_known_pair && std::ranges::binary_search(known_, pair)) return;
    pairs.push_back({pair.first, pair.second, rung.unlisted, 0});
  };
  pair_collector_.collect(found_.size(), 4 * pairs_per_batch, rung.pairs, add, inherited);
}

void Ladder::load_dense(const Rung& rung) {
  points_.resize(rung.members.size());
  numbers_.resize(rung.members.size());
  for_each_index(rung.members.size(), 2 * members_per_batch, [&](std::size_t k) {
    points_[k] = bodies.position[rung.members[k].slot];
    numbers_[k] = rung.members[k].gm / plan_.gravity.constant;
  });
  timed(times_, &BackendTimes::sums, [&] { sums_->load(numbers_, points_); });
  is_loaded_ = true;
}

void Ladder::sum_held(std::span<const Member> lent, double displacement, const Closing* closing) {
  if (!std::exchange(is_loaded_, true)) loans_.relist();
  summed_[0].resize(lent.size());
  is_summed_[0] = true;
  loans_.moves.displacement = displacement;
  sum_top(displacement, loans_.body_count(), cost::held_call,
          [&](const FieldView& view) { return loans_.sum(view, lent, summed_[0], closing); });
}

/// Takes the frame's acceleration too. `work` is what the sum of `count` bodies costs beside pairs.
template <class Sum>
void Ladder::sum_top(double displacement, std::size_t count, double work, const Sum& sum) {
  undisplaced_acceleration_ = frame.acceleration;
  frame.update_forces(plan_.gravity, displacement, [&](const FieldView& view) {
    FieldPower power;
    timed(times_, &BackendTimes::sums, [&] { power = sum(view); });
    return power;
  });
  if (times_ != nullptr) ++times_->sum_count;
  const auto n = static_cast<double>(count);
  if (has_kicked_) top_work += plan_.sum_cost * (cost::summed_pair * n * n / 2) + work;
}

/// There is a `closing` if the sum ends the top rung's step.
void Ladder::sum_dense(Crowd& crowd, double displacement, const Closing* closing) {
  Rung& rung = crowd.rung;
  const int depth = rung.depth;
  const std::size_t count = rung.members.size();
  std::vector<Vec3>& summed = summed_[depth];
  const bool is_due = !is_summed_[depth] || displacement != 0;
  if (is_due && is_borrowing_) {
    sum_held(rung.members, displacement, closing);
  } else if (is_due) {
    if (!is_loaded_ || (depth == 0 && closing != nullptr)) load_dense(rung);
    points_.resize(count);
    for_each_index(count, 4 * members_per_batch,
                   [&](std::size_t k) { points_[k] = rung.members[k].probe; });
    summed.resize(count);
    is_summed_[depth] = true;
    const auto n = static_cast<double>(count);
    if (depth == 0) {
      sum_top(displacement, count, cost::summed_body * n, [&](const FieldView& view) {
        return sums_->sum(shell_of(0), &view, points_, summed);
      });
    } else {
      timed(times_, &BackendTimes::sums,
            [&] { sums_->sum(shell_of(depth), nullptr, points_, summed); });
      if (times_ != nullptr) ++times_->sum_count;
      crowd.outcome.rung_work += plan_.sum_cost * cost::shell_body * n + cost::summed_body * n;
    }
  }
  for_each_index(count, 4 * members_per_batch,
                 [&](std::size_t k) { rung.members[k].pull = summed[k]; });
}

// The step's last sum has left the back end with the top rung's members.
Effort Ladder::turn_by_far_tides() {
  const Rung& top = top_.rung;
  const double time = frame.clock.time;
  row_collector_.collect(
      top.members.size(), members_per_batch, rows_,
      [&](std::uint32_t k, std::vector<std::uint32_t>& due) {
        const Member& member = top.members[k];
        if (member.has_orbits && is_far_tide_due(bodies, member.slot, time, plan_))
          due.push_back(k);
      });
  if (rows_.empty()) return {};
  points_.resize(top.members.size());
  for_each_index(points_.size(), 4 * members_per_batch,
                 [&](std::size_t k) { points_[k] = top.members[k].probe; });
  motions_.resize(rows_.size());
  std::ranges::transform(rows_, motions_.begin(), [&](std::uint32_t k) { return points_[k]; });
  far_tides_.resize(rows_.size());
  const double nearest = std::max(plan_.listed_radius(), plan_.unsampled_radius);
  timed(times_, &BackendTimes::sums, [&] {
    is_borrowing_ ? loans_.held().sum_tides(motions_, nearest, far_tides_)
                  : sums_->sum_tides(points_, motions_, nearest, far_tides_);
  });
  const std::size_t count = is_borrowing_ ? loans_.body_count() : top.members.size();

  // The solver has applied the tides within a group, however wide that is.
  known_collector_.collect(
      top.corrections.size(), 4 * pairs_per_batch, known_,
      [&](std::size_t k, std::vector<RowPair>& wide) {
        const Pair& pair = top.corrections[k];
        if (pair.is_whole() && norm(points_[pair.first] - points_[pair.second]) > nearest)
          wide.push_back({pair.first, pair.second});
      });
  const Tides tides(top_, bodies, loans_, frame, plan_);
  return sum_over<Effort>(rows_.size(), 4, [&](std::size_t k, Effort& sum) {
    const std::uint32_t own = rows_[k];
    orbits::Tide tide{far_tides_[k].pull, {far_tides_[k].diagonal, far_tides_[k].across}};
    for (const auto [first, second] : known_) {
      if (first != own && second != own) continue;
      const Member& mate = top.members[first + second - own];
      tide.add(-mate.gm, mate.probe - points_[own]);
    }
    tides.add_field(points_[own], time, tide);
    const std::uint32_t slot = top.members[own].slot;
    turn_by_far_tide(bodies.interior(slot), tide, time, plan_, sum);
    bodies.measure(slot);
    sum.work += plan_.sum_cost * cost::distant_body * static_cast<double>(count);
  });
}

}  // namespace kickdrift::ladder
