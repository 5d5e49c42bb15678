// Sharing the jobs of a drift among the processes of a run. Each gets back the very state that it
// would have reached by doing them all.
#include "dynamics/ladder/ladder.hpp"
#include "dynamics/ladder/parcel.hpp"

namespace kickdrift::ladder {
namespace {

/// With less work, telling the others would take longer than it saves.
constexpr double least_for_processes = 10'000;

// The bindings name every member, so these fail to compile if one is added.
template <class Parcel>
void carry_tree(Parcel& parcel, Body& body) {
  auto& [centre, row, orbits, energy, epoch, quiet_time, turn, near_tide, far_tide, far_time] =
      body;
  parcel.carry(row, energy, epoch, quiet_time, turn, near_tide, far_tide, far_time);
  carry_list(parcel, orbits);
}

template <class Parcel>
void carry_outcome(Parcel& parcel, Outcome& outcome) {
  auto& [effort, rung_work, regroupings, impasse] = outcome;
  auto& [work, costliest, gain_by_relativity, gain_by_collisions, restored, collisions] = effort;
  parcel.carry(rung_work, impasse, work, costliest, gain_by_relativity, gain_by_collisions,
               restored);
  carry_list(parcel, collisions);
  carry_size(parcel, regroupings);
  for (Regrouping& each : regroupings) carry_list(parcel, each);
}

}  // namespace

/// The `jobs` are in the order of their work. A crowd that would hold up the rest is taken by all
/// the processes together, which share what lies below it. The others go to the least busy.
void Ladder::share_jobs(Crowd& crowd, const std::function<void(std::uint32_t)>& move) {
  std::span jobs = crowd.jobs;
  const Share share = team_.share();
  double left = 0;
  for (const Job& job : jobs) left += job.work;
  for (; !jobs.empty() && jobs.front().index >= crowd.tasks().size() &&
         jobs.front().work > left / share.count;
       jobs = jobs.subspan(1)) {
    crowd.below()[jobs.front().index - crowd.tasks().size()]->is_everywhere = true;
    move(jobs.front().index);
    left -= jobs.front().work;
  }
  if (left < least_for_processes) return do_jobs(jobs, move);

  loads_.assign(share.count, 0);
  for (Job& job : jobs) {
    const auto idlest = std::ranges::min_element(loads_);
    *idlest += job.work;
    job.process = static_cast<int>(idlest - loads_.begin());
  }
  std::ranges::sort(jobs, {},
                    [](const Job& job) { return std::tuple(job.process, -job.work, job.index); });
  const auto jobs_of = [&](int process) {
    return std::span(std::ranges::lower_bound(jobs, process, {}, &Job::process),
                     std::ranges::upper_bound(jobs, process, {}, &Job::process));
  };
  do_jobs(jobs_of(share.index), move);

  {
    Packer packer(parcel_);
    for (const Job& job : jobs_of(share.index)) carry_job(packer, crowd, job.index);
  }
  const std::size_t own_bytes = parcel_.size();
  team_.concatenate(parcel_);
  Unpacker unpacker(parcel_.data());
  for (int process = 0; process < share.count; ++process) {
    if (process == share.index) {
      unpacker.skip(own_bytes);
    } else {
      for (const Job& job : jobs_of(process)) carry_job(unpacker, crowd, job.index);
    }
  }
}

/// All that a job has changed.
template <class Parcel>
void Ladder::carry_job(Parcel& parcel, Crowd& crowd, std::uint32_t index) {
  const bool is_task = index < crowd.tasks().size();
  Crowd* const below = is_task ? nullptr : crowd.below()[index - crowd.tasks().size()].get();
  Outcome& outcome = is_task ? crowd.tasks()[index].outcome : below->outcome;
  carry_outcome(parcel, outcome);
  if (Parcel::unpacks) {
    for (const Regrouping& transfers : outcome.regroupings) note_regrouping(transfers, 0);
    for (const Collision& each : outcome.effort.collisions) {
      plan_.rules.close_range->stick({.first = each.row, .second = each.other_row});
    }
  }

  rows_.clear();
  if (!Parcel::unpacks) {
    if (is_task) {
      rows_.assign(crowd.tasks()[index].slots.begin(), crowd.tasks()[index].slots.end());
    } else {
      for (const Member& member : below->rung.members) rows_.push_back(member.slot);
    }
    for (const Regrouping& transfers : outcome.regroupings) {
      for (const Transfer& star : transfers) rows_.push_back(star.slot);
    }
  }
  carry_list(parcel, rows_);
  for (const std::uint32_t slot : rows_) {
    bodies.carry(parcel, slot);
    residuals.carry(parcel, slot);
    parcel.carry(recent_work_[slot]);
    if (!has_swung_.empty()) parcel.carry(has_swung_[slot]);
    if (!bodies.has_orbits(slot)) continue;
    carry_tree(parcel, bodies.interior(slot));
    for (const Orbit& orbit : bodies.interior(slot).orbits) {
      if (!has_swung_.empty()) parcel.carry(has_swung_[orbit.second]);
    }
  }
}

}  // namespace kickdrift::ladder
