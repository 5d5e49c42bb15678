#include "dynamics/interlude.hpp"

#include <algorithm>
#include <cmath>

#include "dynamics/guard.hpp"
#include "dynamics/steps.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift {

void open_interval(const DriverParts& parts, const Moment& moment, State& state) {
  Method& method = parts.method;
  double patience = HUGE_VAL;
  for (const auto& process : parts.processes)
    patience = std::min(patience, process->patience(moment));
  if (parts.force) {
    retune_under_force(method, moment, state);
  } else {
    method.retune(moment, state);
  }
  state.errors = {};
  const double step = std::ldexp(1.0, state.tuning.exponent);
  state.interval_end =
      std::clamp(state.time + patience / parts.timeline.dt, std::nextafter(state.time, HUGE_VAL),
                 std::floor(state.time / step) * step + state.tuning.interval);
  method.regroup(state);
  if (parts.is_guarded() && (moment.follows_edit || std::isnan(state.conserved_energy))) {
    State settled = state;
    method.settle(settled, /*exactly=*/false);
    state.conserved_energy = conserved_in(settled, method.balance(settled).energy);
  }
}

Events close_interval(const DriverParts& parts, Balance balance, State& state) {
  if (state.edited_end > state.time) {
    state.interval_end = end_of_step(state, state.edited_end.value());
    return {};
  }
  ++state.intervals;
  state.edited_end.reset();
  Events events;
  std::optional<Moment> moment;
  for (const auto& process : parts.processes) {
    if (!std::isfinite(balance.energy.total)) break;  // The next output ends the run.
    if (!moment) moment.emplace(state, balance.potential, parts.gravity, parts.timeline);
    moment->events = events;
    const Changes changes = process->act(*moment, state.notes);
    events.insert(events.end(), changes.events.begin(), changes.events.end());
    if (!changes.alters_stars()) continue;
    moment.reset();
    const double before = balance.energy.total;
    apply(changes, parts.gravity.constant, state);
    parts.method.enter(state);
    balance = parts.method.balance(state);
    state.exchanged.*changes.account += balance.energy.total - before;
  }
  state.flybys.clear();
  if (std::isfinite(balance.energy.total)) {
    if (!moment) moment.emplace(state, balance.potential, parts.gravity, parts.timeline);
    open_interval(parts, *moment, state);
  } else {
    state.interval_end = state.time + state.tuning.interval;
  }
  return events;
}

bool act_at_output(const DriverParts& parts, Sample& shown) {
  bool has_changed = false;
  for (const auto& process : parts.processes) {
    if (!process->acts_at_outputs()) continue;
    const double before = parts.energy_of(shown, shown.potential);
    if (!std::isfinite(before)) break;
    const Changes changes = process->act(parts.moment(shown, shown.potential), shown.notes);
    for (const Event& event : changes.events) shown.events.emplace_back(event).time = not_defined;
    if (!changes.alters_stars()) continue;
    apply(changes, parts.gravity.constant, shown);
    parts.method.enter(shown);
    shown.potential = parts.method.potentials(shown);
    shown.exchanged.*changes.account += parts.energy_of(shown, shown.potential) - before;
    has_changed = true;
  }
  return has_changed;
}

Sample edit(const DriverParts& parts, const Changes& changes, std::span<const double> potential,
            State& state) {
  const double end = state.edited_end.value_or(state.interval_end);
  const double before = parts.energy_of(state, potential);
  apply(changes, parts.gravity.constant, state);
  parts.method.enter(state);
  std::vector<double> edited_potential = parts.method.potentials(state);
  const double after = parts.energy_of(state, edited_potential);
  if (!std::isfinite(after)) {
    throw InputError("the stars' energy would not be finite; is one at the centre of a field?");
  }
  state.exchanged.edits += after - before;

  Particles edited = state.stars;
  Moment moment = parts.moment(state, edited_potential);
  moment.follows_edit = true;
  open_interval(parts, moment, state);
  // The interval never ends later for an edit, or frequent ones would keep the processes waiting.
  state.interval_end = std::min(end, state.interval_end);
  if (parts.is_guarded()) {
    state.edited_end = state.interval_end;
    state.interval_end = end_of_step(state, state.interval_end);
  }
  Sample sample{state, std::move(edited_potential)};
  sample.stars = std::move(edited);
  return sample;
}

}  // namespace kickdrift
