// Handing groups to the few-body solver, and taking back the bodies that it makes of them.
#include <boost/range/adaptor/reversed.hpp>

#include "core/parallel.hpp"
#include "dynamics/ladder/costs.hpp"
#include "dynamics/ladder/ladder.hpp"

namespace kickdrift::ladder {
namespace {

/// With fewer, waking a thread takes longer than the work.
constexpr std::size_t groups_per_batch = 16;

}  // namespace

void Ladder::regroup(std::span<const Vec3> low) {
  effort = {};
  list_top(0);
  Rung& top = rungs_[0];
  grouping_.choose(top, bodies, 0, plan_.rules.step, plan_);
  std::vector<std::uint32_t> due;
  for (const Pair& pair : top.pairs) {
    if (pair.is_whole()) due.push_back(pair.first);
  }
  for (std::uint32_t k = 0; k < top.members.size(); ++k) {
    if (top.members[k].has_orbits) due.push_back(k);
  }
  list_resting_groups(due, low);
  solve_groups(frame.clock.time, 0);
}

/// Lets the solver part the orbits that have become slow and join those that have become fast, and
/// returns whether it has. That costs a sum, so those that hold little of the cluster's tide wait
/// for the next interval.
bool Ladder::regroup_tidal() {
  Rung& top = rungs_[0];
  std::vector<std::uint32_t> due;
  for (std::uint32_t k = 0; k < top.members.size(); ++k) {
    const Member& member = top.members[k];
    if (member.has_orbits && !plan_.rules.is_fast(bodies.scale[member.slot].frequency, true) &&
        plan_.rules.holds_tide(bodies.interior(member.slot).orbits.back())) {
      due.push_back(k);
    }
  }
  for (const Pair& pair : top.pairs) {
    const Member& one = top.members[pair.first];
    const Member& other = top.members[pair.second];
    const KeplerOrbit orbit{one.gm + other.gm, other.probe - one.probe,
                            other.velocity - one.velocity};
    const double speed2 = norm_squared(orbit.velocity);
    if (speed2 * speed2 * norm_squared(orbit.separation) < 4 * orbit.gm * orbit.gm &&
        plan_.rules.is_fast(orbit.frequency(), false) &&
        plan_.rules.holds_tide(orbits::orbit_between(bodies.at(one.slot), bodies.at(other.slot)))) {
      due.push_back(pair.first);
    }
  }
  if (due.empty()) return false;

  grouping_.choose(top, bodies, 0, plan_.rules.step, plan_);
  list_resting_groups(due, {});
  for (Task& task : std::span(tasks_).first(task_count_)) {
    solve(task, frame.clock.time, 0);
    if (task.has_regrouped()) take_up(task, frame.clock.time);
  }
  return !regroupings_.empty();
}

/// Makes a task of the top rung's group of each member that is `due`, between two steps.
void Ladder::list_resting_groups(std::span<const std::uint32_t> due, std::span<const Vec3> low) {
  const Rung& top = rungs_[0];
  task_count_ = 0;
  task_of_.assign(top.members.size(), none);
  for (const std::uint32_t k : due) task_of_[grouping_.head_of(k)] = none - 1;
  numbers_.assign(top.members.size(), 0);
  for (const Pair& pair : top.pairs) {
    if (pair.is_whole()) continue;
    const Member& one = top.members[pair.first];
    const Member& other = top.members[pair.second];
    const double distance2 = norm_squared(other.probe - one.probe);
    const double inverse_cube = 1 / (distance2 * std::sqrt(distance2));
    numbers_[pair.first] += other.gm * inverse_cube;
    numbers_[pair.second] += one.gm * inverse_cube;
  }
  for (std::uint32_t k = 0; k < top.members.size(); ++k) {
    std::uint32_t& task = task_of_[grouping_.head_of(k)];
    if (task == none) continue;
    const std::uint32_t slot = top.members[k].slot;
    Body& body = add_to_task(slot, task);
    body.near_tide = std::max(body.near_tide, numbers_[k]);
    if (body.orbits.empty() && slot < low.size()) body.centre.position_low = low[slot];
  }
}

/// `task` is its index, or over the count of tasks if it is yet to be made.
Body& Ladder::add_to_task(std::uint32_t slot, std::uint32_t& task) {
  if (task >= task_count_) {
    task = task_count_++;
    if (tasks_.size() < task_count_) tasks_.emplace_back();
    tasks_[task].bodies.clear();
    tasks_[task].widening = 0;
  }
  Task& own = tasks_[task];
  own.widening = std::max(own.widening, bodies.widening[slot]);
  return own.bodies.emplace_back(bodies.at(slot));
}

void Ladder::solve_groups(double time, double duration) {
  for_each_index(task_count_, groups_per_batch,
                 [&](std::size_t k) { solve(tasks_[k], time, duration); });
  for (std::size_t k = 0; k < task_count_; ++k) take_up(tasks_[k], time + duration);
}

void Ladder::solve(Task& task, double time, double duration) const {
  task.transfers.clear();
  for (const Body& body : task.bodies) {
    const std::uint32_t slot = bodies.slot_of(body.row);
    orbits::for_each_star(body, [&](std::uint32_t row, const Point& star) {
      task.transfers.push_back({bodies.slot_of(row), star.gm, slot, none});
    });
  }
  few_body::Rules rules = plan_.rules;
  rules.doublings = doublings_of(task.widening);
  task.effort = {};
  task.impasse.reset();
  try {
    task.residual = few_body::solve(task.bodies, time, duration, rules, Tides(bodies, frame, plan_),
                                    task.effort);
  } catch (const Impasse& impasse) {
    task.impasse = impasse;
    return;
  }
  const auto transfer_of = [&](std::uint32_t row) -> Transfer& {
    return *std::ranges::find(task.transfers, bodies.slot_of(row), &Transfer::slot);
  };
  for (const Body& body : task.bodies) {
    for (const std::uint32_t row : orbits::rows_of(body))
      transfer_of(row).to = bodies.slot_of(body.row);
  }
  for (const Collision& each : boost::adaptors::reverse(task.effort.collisions)) {
    transfer_of(each.other_row).to = transfer_of(each.row).to;
  }
}

/// Puts the bodies of a task that has been solved back into their slots.
void Ladder::take_up(Task& task, double time) {
  if (task.impasse) throw Impasse(*task.impasse);
  effort += task.effort;
  rung_work += cost::solver_call * static_cast<double>(task.bodies.size());
  Regrouping& transfers = task.transfers;
  residuals.add(transfers.front().from, task.residual);
  if (task.bodies.back().row == pinned_row) {
    for (const Transfer& star : transfers) has_swung_[star.slot] = 1;
  }
  if (task.has_regrouped()) {
    for (const Transfer& star : transfers) {
      if (star.slot != star.to) bodies.erase(star.slot);
      for (int depth = 0; depth < plan_.dense_rungs && star.slot == star.to; ++depth) {
        if (!jerks_of(depth).empty()) jerks_of(depth)[star.to] = jerks_of(depth)[star.from];
      }
      bodies.widening[star.to] = task.widening;
      residuals.link(star.slot, star.from);
      residuals.link(star.slot, star.to);
    }
    regroupings_.push_back(transfers);
    for (std::vector<Vec3>& each : summed_) each.clear();
  }
  for (Body& body : task.bodies) {
    bodies.time[bodies.slot_of(body.row)] = time;
    bodies.put(std::move(body));
  }
}

}  // namespace kickdrift::ladder
