#include "dynamics/steps.hpp"

#include <algorithm>
#include <cmath>

#include "dynamics/cut_step.hpp"

namespace kickdrift {
namespace {

/// By the user's force, if there is one.
void push(const DriverParts& parts, KickAt side, double steps, State& state) {
  if (!parts.force) return;
  kick_by(parts.force, side, steps, parts.timeline, parts.gravity.constant, parts.method, state);
}

/// Adds what happened in the step that has led to `state`.
void add_report(const DriverParts& parts, const StepReport& report, State& state) {
  book(report.effort, parts.gravity.constant, state);
  state.work += report.work;
  state.errors += report.errors;
  state.flybys.insert(state.flybys.end(), report.flybys.begin(), report.flybys.end());
}

}  // namespace

double end_of_step(const State& state, double limit) {
  const double step = state.tuning.step();
  return std::min(limit, (std::floor(state.time / step) + 1) * step);
}

StepReport take_step(const DriverParts& parts, State& state) {
  const double from = state.time;
  const double to = end_of_step(state, state.interval_end);
  push(parts, KickAt::start, (to - from) / 2, state);
  StepReport report =
      cut_step(parts.method, parts.gravity, state, to - from, parts.stepping.dt, /*may_stop=*/true);
  state.time = report.stopped_after ? std::clamp(std::lerp(from, to, *report.stopped_after),
                                                 std::nextafter(from, to), to)
                                    : to;
  ++state.steps;
  add_report(parts, report, state);
  push(parts, KickAt::end, state.time - (from + to) / 2, state);
  if (!state.collisions.empty() || parts.method.must_retune(state)) {
    state.interval_end = state.time;
    state.edited_end.reset();
  }
  return report;
}

void take_short_step(const DriverParts& parts, double length, State& state) {
  push(parts, KickAt::start, length / 2, state);
  const StepReport report =
      cut_step(parts.method, parts.gravity, state, length, parts.stepping.dt, /*may_stop=*/false);
  parts.method.leave(state);
  state.time += length;
  add_report(parts, report, state);
  push(parts, KickAt::end, length / 2, state);
}

}  // namespace kickdrift
