// Handing groups to the few-body solver, and crowds to the threads and the processes.
#include <boost/range/adaptor/reversed.hpp>

#include "dynamics/ladder/costs.hpp"
#include "dynamics/ladder/ladder.hpp"

namespace kickdrift::ladder {
namespace {

/// With less work, another thread would take longer to join in.
constexpr double least_for_threads = 400;

/// With the rungs below, a crowd costs about so many of its own steps.
constexpr double steps_per_crowd = 3;

/// Sets where the stars of `transfers` are once the solver has made `bodies` of them.
void find_new_bodies(std::span<const Body> solved, const std::vector<Collision>& collisions,
                     const Slots& bodies, Regrouping& transfers) {
  const auto transfer_of = [&](std::uint32_t row) -> Transfer& {
    return *std::ranges::find(transfers, bodies.slot_of(row), &Transfer::slot);
  };
  for (const Body& body : solved) {
    for (const std::uint32_t row : orbits::rows_of(body))
      transfer_of(row).to = bodies.slot_of(body.row);
  }
  for (const Collision& each : boost::adaptors::reverse(collisions)) {
    transfer_of(each.other_row).to = transfer_of(each.row).to;
  }
}

}  // namespace

void Ladder::regroup(std::span<const Vec3> low) {
  top_.outcome.clear();
  is_borrowing_ = false;
  list_top(0);
  const Rung& top = top_.rung;
  top_.grouping.choose(top_.rung, bodies, plan_.rules.step, plan_);
  rows_.clear();
  for (const RowPair& pair : top_.grouping.whole_pairs()) rows_.push_back(pair.first);
  for (std::uint32_t k = 0; k < top.members.size(); ++k) {
    if (top.members[k].has_orbits) rows_.push_back(k);
  }
  solve_resting(low, /*keeps_all=*/true);
  effort = std::move(top_.outcome.effort);
}

/// Lets the solver part the orbits that have become slow and join those that have become fast, and
/// returns whether it has. That costs a sum, so those that hold little of the cluster's tide wait
/// for the next interval.
bool Ladder::regroup_tidal() {
  Rung& top = top_.rung;
  const auto find_slow = [&](std::uint32_t k, std::vector<std::uint32_t>& due) {
    const Member& member = top.members[k];
    if (member.has_orbits &&
        plan_.rules.must_part(bodies.interior(member.slot), bodies.scale[member.slot].frequency)) {
      due.push_back(k);
    }
  };
  const auto find_fast = [&](std::size_t k, std::vector<std::uint32_t>& due) {
    const Member& one = top.members[top.pairs[k].first];
    const Member& other = top.members[top.pairs[k].second];
    const KeplerOrbit orbit{one.gm + other.gm, other.probe - one.probe,
                            other.velocity - one.velocity};
    const double speed2 = norm_squared(orbit.velocity);
    if (speed2 * speed2 * norm_squared(orbit.separation) < 4 * orbit.gm * orbit.gm &&
        plan_.rules.is_fast(orbit.frequency(), false) &&
        plan_.rules.holds_tide(orbits::orbit_between(bodies.at(one.slot), bodies.at(other.slot)))) {
      due.push_back(top.pairs[k].first);
    }
  };
  row_collector_.collect(top.members.size(), 4 * members_per_batch, rows_, find_slow);
  row_collector_.collect(top.pairs.size(), 2 * pairs_per_batch, rows_, find_fast, rows_.size());
  if (rows_.empty()) return false;

  top_.grouping.choose(top, bodies, plan_.rules.step, plan_);
  solve_resting({}, /*keeps_all=*/false);
  return !top_.outcome.regroupings.empty();
}

/// Gives the solver the top rung's group of each member among the `rows_`, between two steps.
void Ladder::solve_resting(std::span<const Vec3> low, bool keeps_all) {
  const Rung& top = top_.rung;
  marks_.assign(top.members.size(), 0);
  for (const std::uint32_t k : rows_) marks_[top_.grouping.head_of(k)] = 1;
  top_.list_groups(marks_, frame.clock.time);

  numbers_.assign(bodies.size(), 0);
  const auto send = [&](std::size_t first, std::size_t end, const auto& post) {
    for (const Pair& pair : std::span(top.pairs).subspan(first, end - first)) {
      const auto is_due = [&](std::uint32_t k) { return marks_[top_.grouping.head_of(k)] != 0; };
      if (pair.is_whole() || !(is_due(pair.first) || is_due(pair.second))) continue;
      const Member& one = top.members[pair.first];
      const Member& other = top.members[pair.second];
      const double distance2 = norm_squared(other.probe - one.probe);
      const double inverse_cube = 1 / (distance2 * std::sqrt(distance2));
      post(one.slot, other.gm * inverse_cube);
      post(other.slot, one.gm * inverse_cube);
    }
  };
  near_tides_.run(top.pairs.size(), 2 * pairs_per_batch, bodies.size(), send,
                  [&](std::uint32_t slot, double tide) { numbers_[slot] += tide; });
  const Rest rest{numbers_, low, keeps_all};
  move_below(top_, frame.clock.time, 0, &rest);
  if (!top_.outcome.regroupings.empty()) forget_sums();
}

/// Takes a crowd's tasks, and the crowds below it, through one of its drifts. They are independent,
/// so the dearest starts first and the others fill the time beside it.
void Ladder::move_below(Crowd& crowd, double time, double duration, const Rest* rest) {
  const std::span tasks = crowd.tasks();
  const std::span below = crowd.below();
  const auto move = [&](std::uint32_t k) {
    if (k < tasks.size()) return solve(crowd, tasks[k], time, duration, rest);
    step_crowd(*below[k - tasks.size()], time, duration, false);
  };

  const bool is_shared = crowd.is_everywhere && team_.share().count > 1;
  const std::size_t count = tasks.size() + below.size();
  if (!is_shared && (count < 2 || available_threads() == 1)) {
    for (std::uint32_t k = 0; k < count; ++k) move(k);
  } else {
    list_jobs(crowd);
    is_shared ? share_jobs(crowd, std::cref(move)) : do_jobs(crowd.jobs, std::cref(move));
  }
  for (const Task& task : tasks) crowd.outcome.add(task.outcome);
  for (const auto& each : below) crowd.outcome.add(each->outcome);
}

/// The dearest first.
void Ladder::list_jobs(Crowd& crowd) const {
  std::vector<Job>& jobs = crowd.jobs;
  jobs.clear();
  const auto add = [&](double work) {
    jobs.push_back({work, static_cast<std::uint32_t>(jobs.size())});
  };
  const double share_of_recent = std::ldexp(0.25, -crowd.rung.depth);
  for (const Task& task : crowd.tasks()) {
    add(cost::solver_call * static_cast<double>(task.slots.size()) +
        share_of_recent * recent_work_[task.slots.front()]);
  }
  const std::span below = crowd.below();
  for (const auto& each : below) {
    add(steps_per_crowd * (cost::member * static_cast<double>(each->rung.members.size()) +
                           cost::pair * static_cast<double>(each->rung.pairs.size())));
  }
  const std::size_t grain = crowd.rung.members.size() > 8 * members_per_batch ? 4 : below.size();
  for_each_index(below.size(), grain, [&](std::size_t k) {
    if (below[k]->rung.members.size() > 2 * members_per_batch) return;  // It is first anyway.
    double recent = 0;
    for (const Member& member : below[k]->rung.members) recent += recent_work_[member.slot];
    jobs[crowd.tasks().size() + k].work += share_of_recent * recent;
  });
  std::ranges::sort(jobs, {}, [](const Job& job) { return std::pair(-job.work, job.index); });
}

void Ladder::do_jobs(std::span<const Job> jobs, const std::function<void(std::uint32_t)>& move) {
  double beside_first = 0;
  for (std::size_t k = 1; k < jobs.size(); ++k) beside_first += jobs[k].work;
  if (beside_first < least_for_threads) {
    for (const Job& job : jobs) move(job.index);
  } else {
    for_each_in_turn(jobs.size(), [&](std::size_t k) { move(jobs[k].index); });
  }
}

/// Changes only the slots of the task's own stars.
void Ladder::solve(const Crowd& crowd, Task& task, double time, double duration, const Rest* rest) {
  thread_local std::vector<Body> group;
  group.clear();
  Regrouping transfers;
  std::uint8_t widening = 0;
  for (const std::uint32_t slot : task.slots) {
    Body& body = group.emplace_back(bodies.at(slot));
    widening = std::max(widening, bodies.widening[slot]);
    orbits::for_each_star(body, [&](std::uint32_t row, const Point& star) {
      transfers.push_back({bodies.slot_of(row), star.gm, slot, no_member});
    });
    if (rest == nullptr) continue;
    body.near_tide = std::max(body.near_tide, rest->near_tide[slot]);
    if (body.orbits.empty() && slot < rest->low.size()) body.centre.position_low = rest->low[slot];
  }
  few_body::Rules rules = plan_.rules;
  rules.doublings = doublings_of(widening);
  Outcome& outcome = task.outcome;
  outcome.clear();
  double residual = 0;
  try {
    residual = few_body::solve(group, time, duration, rules,
                               Tides(crowd, bodies, loans_, frame, plan_), outcome.effort);
  } catch (const Impasse& impasse) {
    outcome.impasse = impasse;
    return;
  }
  find_new_bodies(group, outcome.effort.collisions, bodies, transfers);
  const bool has_regrouped =
      !outcome.effort.collisions.empty() ||
      std::ranges::any_of(transfers, [](const Transfer& star) { return star.from != star.to; });
  if (!has_regrouped && rest != nullptr && !rest->keeps_all) return outcome.clear();

  outcome.rung_work = cost::solver_call * static_cast<double>(group.size());
  recent_work_[task.slots.front()] += static_cast<float>(outcome.effort.work);
  residuals.add(transfers.front().from, residual);
  if (group.back().row == pinned_row) {
    for (const Transfer& star : transfers) has_swung_[star.slot] = 1;
  }
  if (has_regrouped) {
    note_regrouping(transfers, widening);
    outcome.regroupings.push_back(transfers);
  }
  for (Body& body : group) bodies.put(std::move(body));
}

void Ladder::note_regrouping(const Regrouping& transfers, std::uint8_t widening) {
  for (const Transfer& star : transfers) {
    if (star.slot != star.to) bodies.erase(star.slot);
    for (int depth = 0; depth < plan_.dense_rungs && star.slot == star.to; ++depth) {
      if (!jerks_of(depth).empty()) jerks_of(depth)[star.to] = jerks_of(depth)[star.from];
    }
    bodies.widening[star.to] = widening;
    residuals.link(star.slot, star.from);
    residuals.link(star.slot, star.to);
  }
}

}  // namespace kickdrift::ladder
