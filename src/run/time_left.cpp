// The constants are fitted to whole runs of open, compact and dense young clusters, and of equal
// masses through core collapse. tests/run/time_left.cpp replays them.
#include "run/time_left.hpp"

#include <algorithm>
#include <cmath>

namespace kickdrift {
namespace {

/// The cost is measured over this share of the way so far, and not of the wall-clock time, most of
/// which one hard multiple may have taken.
constexpr double recent_share = 0.25;

/// Marks are so much farther from the first than the one before.
constexpr double mark_spacing = 1.01;

/// Most stretches have none of the rare encounters that are dearest.
constexpr double rare_encounters = 1.3;

/// A crossing time that has grown by this factor is no chance: the cluster has begun to expand.
constexpr double clear_expansion = 1.3;

/// The core of equal masses collapses in so many relaxation times, and then costs so much more.
constexpr double time_to_collapse = 15;
constexpr double cost_of_collapse = 2;

}  // namespace

void TimeLeft::note(double seconds, double done, double crossing_time) {
  now_ = {seconds, std::max(done, now_.done)};  // A repeated interval goes back.
  if (marks_.empty() ||
      now_.done - marks_.front().done > mark_spacing * (marks_.back().done - marks_.front().done)) {
    marks_.push_back(now_);
  }
  if (!(crossing_time > 0)) return;
  if (!first_crossing_time_) first_crossing_time_ = crossing_time;
  expansion_ = std::max(crossing_time / *first_crossing_time_, 1.0);
}

std::optional<double> TimeLeft::seconds() const {
  if (marks_.size() < 2) return std::nullopt;
  return recent_cost() * growth_of_cost() * (1 - now_.done);
}

/// In seconds for a whole run.
double TimeLeft::recent_cost() const {
  const double from = std::lerp(now_.done, marks_.front().done, recent_share);
  const auto after =
      std::ranges::lower_bound(marks_.begin() + 1, marks_.end() - 1, from, {}, &Mark::done);
  const Mark& before = after[-1];
  const double then =
      std::lerp(before.seconds, after->seconds, (from - before.done) / (after->done - before.done));
  return (now_.seconds - then) / (now_.done - from);
}

/// The mean cost from here on, over the recent one. A step is a share of the crossing time, which
/// grows in proportion to time once a cluster expands. One that does not yet will get dearer.
double TimeLeft::growth_of_cost() const {
  if (!relaxation_time_) return 1;
  const double left = 1 - now_.done;
  const double has_begun = std::min((expansion_ - 1) / (clear_expansion - 1), 1.0);
  const double more_expansion = has_begun * left / (now_.done - marks_.front().done);
  const double by_expansion = more_expansion > 0 ? std::log1p(more_expansion) / more_expansion : 1;
  const double collapse = std::min(left / (time_to_collapse * *relaxation_time_), 1.0);
  return rare_encounters * by_expansion * (1 + cost_of_collapse * collapse * (1 - has_begun));
}

}  // namespace kickdrift
