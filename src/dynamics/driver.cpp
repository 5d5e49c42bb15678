#include "dynamics/driver.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "dynamics/cut_step.hpp"
#include "dynamics/guard.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift {
namespace {

/// Outputs that wait for the guard may hold this many stars in all, which is about 400 MB.
constexpr std::size_t most_waiting_stars = 1U << 22U;
constexpr std::size_t most_waiting_outputs = 4096;

Sample sample_of(State state, std::vector<double> potential, Events events = {}) {
  Sample sample{std::exchange(state.stars, {}),
                std::move(potential),
                state.exchanged,
                state.removed_mass,
                state.tuning,
                state.clock,
                state.steps,
                std::exchange(state.lives, {})};
  sample.rest = std::move(state);
  sample.events = std::move(events);
  return sample;
}

/// What the guard holds to its value at the start of an interval.
double conserved_in(const State& state, const Energy& energy) {
  return energy.total - state.exchanged.total() - state.clock.work;
}

/// The first multiple of `step` after `time`.
double next_multiple(double time, double step) { return (std::floor(time / step) + 1) * step; }

/// After an edit, the guard checks each step.
void open_next_step(State& state) {
  state.interval_end =
      std::min(state.edited_end.value(), next_multiple(state.time, state.tuning.step()));
}

}  // namespace

State Sample::state() const {
  State whole = rest;
  whole.stars = stars;
  whole.lives = lives;
  return whole;
}

Driver::Driver(Parts parts, Particles stars, std::vector<Life> lives) : parts_(std::move(parts)) {
  State first = parts_.method.first_state(std::move(stars));
  first.lives = std::move(lives);
  begin(std::move(first), /*has_notes=*/false);
}

Driver::Driver(Parts parts, Progress progress) : parts_(std::move(parts)) {
  begin(std::move(progress.start), progress.has_notes);
  if (progress.accepted_end) accepted_end_ = progress.accepted_end;
  is_at_output_ = false;
  if (!progress.now) return;
  now_ = std::move(*progress.now);
  parts_.method.enter(now_);
}

/// A state that is new, or from an earlier release, has yet to be tuned.
void Driver::begin(State state, bool has_notes) {
  Method& method = parts_.method;
  if (!has_notes || (is_guarded() && std::isnan(state.conserved_energy))) {
    method.enter(state);
    const Particles given = state.stars;
    std::vector<double> potential = method.potentials(state);
    const Moment moment(state, potential, parts_.gravity, parts_.timeline);
    if (!has_notes) {
      for (const auto& process : parts_.processes) process->begin(moment, state.notes);
    }
    open_interval(moment, state);
    first_ = sample_of(state, std::move(potential));
    first_->stars = given;
  }
  start_ = std::move(state);
  if (!is_guarded()) accepted_end_ = HUGE_VAL;
  rewind();
}

std::optional<Sample> Driver::advance(const OutputTime& target, std::uint64_t max_steps) {
  is_at_output_ = false;
  for (std::uint64_t steps = 0;;) {
    if (!end_ && now_.time == now_.interval_end) end_pass();
    if (end_ && target.steps() >= end_->time) begin_next_interval();
    if (std::optional<Sample> sample = take_sample(target)) {
      is_at_output_ = true;
      return sample;
    }
    if (steps == max_steps || has_ended()) return std::nullopt;
    ++steps;
    if (accepted_end_ || !keep_next_output(target)) step();
  }
}

Sample Driver::amend(const Sample& last, const Changes& changes) {
  Method& method = parts_.method;
  State state = last.state();
  const double end = state.edited_end.value_or(state.interval_end);
  const double before = energy_of(state, last.potential);
  apply(changes, parts_.gravity.constant, state);
  method.enter(state);
  std::vector<double> potential = method.potentials(state);
  const double after = energy_of(state, potential);
  if (!std::isfinite(after)) {
    throw InputError("the stars' energy would not be finite; is one at the centre of a field?");
  }
  state.exchanged.edits += after - before;

  const Particles edited = state.stars;
  Moment moment(state, potential, parts_.gravity, parts_.timeline);
  moment.follows_edit = true;
  open_interval(moment, state);
  // The interval never ends later for an edit, or frequent ones would keep the processes waiting.
  state.interval_end = std::min(end, state.interval_end);
  if (is_guarded()) {
    state.edited_end = state.interval_end;
    open_next_step(state);
  }

  start_ = state;
  end_.reset();
  first_.reset();
  waiting_.clear();
  if (is_guarded()) accepted_end_.reset();
  is_at_output_ = true;
  for (const Event& event : last.events) events_.emplace_back(event).time = moment.time();
  events_.insert(events_.end(), changes.events.begin(), changes.events.end());
  rewind();
  state.stars = edited;
  return sample_of(std::move(state), std::move(potential));
}

bool Driver::has_ended() const {
  return now_.time == start_.time &&
         std::ranges::any_of(parts_.processes,
                             [&](const auto& process) { return process->ends_run(start_); });
}

Particles Driver::current_stars() {
  parts_.method.leave(now_);
  State shown = now_;
  parts_.method.settle(shown, /*exactly=*/false);
  return std::move(shown.stars);
}

Progress Driver::progress() {
  if (is_guarded() && (is_at_output_ || now_.time == start_.time)) return {start_, accepted_end_};
  parts_.method.leave(now_);
  if (!is_guarded()) return {now_};  // There is never a way back.
  return {start_, accepted_end_, now_};
}

Driver::Place Driver::locate(const OutputTime& output) const {
  const double step = now_.tuning.step();
  const auto whole = static_cast<double>(output.step);
  const double last = step < 1 ? whole + std::floor(output.fraction / step) * step
                               : std::floor(whole / step) * step;
  const double time = std::max(last, start_.time);
  return {time, std::max((whole - time) + output.fraction, 0.0)};
}

/// Of its stars, whatever bodies they make.
double Driver::energy_of(const State& state, std::span<const double> potential) const {
  const Gravity& gravity = parts_.gravity;
  return total_energy(state.stars, potential, gravity.field_at(state.clock)).total;
}

void Driver::step() {
  const double from = now_.time;
  const double to = std::min(now_.interval_end, next_multiple(from, now_.tuning.step()));
  push(KickAt::start, (to - from) / 2, now_);
  const StepReport report = cut_step(parts_.method, parts_.gravity, now_, to - from,
                                     parts_.stepping.dt, /*may_stop=*/true);
  now_.time = report.stopped_after ? std::clamp(std::lerp(from, to, *report.stopped_after),
                                                std::nextafter(from, to), to)
                                   : to;
  ++now_.steps;
  note(report, now_);
  push(KickAt::end, now_.time - (from + to) / 2, now_);
  if (!now_.collisions.empty() || parts_.method.must_retune(now_)) {
    now_.interval_end = now_.time;
    now_.edited_end.reset();
  }
  if (accepted_end_ || is_past_end(from)) return;
  monitor_.note_step(time_to_report(), report.effort, report.roughest, now_.stars);
}

/// By the user's force, if there is one.
void Driver::push(KickAt side, double steps, State& state) {
  if (!parts_.force) return;
  kick_by(parts_.force, side, steps, parts_.timeline, parts_.gravity.constant, parts_.method,
          state);
}

/// Adds what happened in the step that has led to `state`.
void Driver::note(const StepReport& report, State& state) const {
  book(report.effort, parts_.gravity.constant, state);
  state.work += report.work;
  state.errors += report.errors;
  state.flybys.insert(state.flybys.end(), report.flybys.begin(), report.flybys.end());
}

/// The last interval of a run may reach a little beyond its end, of which nothing is said.
bool Driver::is_past_end(double time) const {
  return !parts_.timeline.precedes(parts_.timeline.time_at(time), parts_.timeline.end);
}

double Driver::time_to_report() const {
  return is_past_end(now_.time) ? parts_.timeline.end : parts_.timeline.time_at(now_.time);
}

void Driver::rewind() {
  now_ = start_;
  parts_.method.enter(now_);
  monitor_.begin_pass(now_);
}

void Driver::end_pass() {
  // With nothing to check and nothing to act, a GPU need not be waited for.
  if (!is_guarded() && parts_.processes.empty()) {
    now_.interval_end = std::floor(now_.time) + now_.tuning.interval;
    ++now_.intervals;
    return;
  }
  Method& method = parts_.method;
  method.leave(now_);
  State end = now_;
  method.settle(end, /*exactly=*/false);
  Balance balance = method.balance(end);
  if (is_guarded()) {
    if (!passes_guard(balance.energy, end)) return rewind();
    accepted_end_ = end.time;
  }
  events_at_end_.clear();
  if (end.edited_end > end.time) {
    open_next_step(end);
  } else {
    ++end.intervals;
    end.edited_end.reset();
    events_at_end_ = act(end, balance);
  }
  end_ = std::move(end);
}

/// Sets the halvings of the next interval, or those of this one's repeat.
bool Driver::passes_guard(const Energy& energy, State& end) {
  const double tolerance = parts_.stepping.tolerance.value();
  const double scale = end.tuning.energy_scale;
  const double error = conserved_in(end, energy) - end.conserved_energy;
  const double magnitude =
      energy.magnitude + std::abs(end.exchanged.relativity) + std::abs(end.exchanged.collisions);
  const Verdict verdict = judge(error, magnitude, tolerance * scale, end.tuning.halvings);
  // An interval that another machine accepted stays accepted: its outputs are written.
  if (verdict.outcome == Verdict::Outcome::repeat && !accepted_end_) {
    start_.tuning.halvings = verdict.halvings;
    const double wasted = end.work.total - start_.work.total;
    start_.work = {end.work.total, start_.work.repeated + wasted, 0, end.work.top + end.work.extra};
    waiting_.clear();
    return false;
  }
  if (verdict.outcome == Verdict::Outcome::give_up && !accepted_end_) {
    monitor_.note_uncured(time_to_report(), std::abs(error) / scale, tolerance);
  }
  end.tuning.halvings = verdict.halvings;
  end.conserved_energy += error;
  return true;
}

/// Lets each process act in turn, books the energy that it gives or takes, and opens the next
/// interval.
Events Driver::act(State& state, Balance& balance) {
  Events events;
  std::optional<Moment> moment;
  for (const auto& process : parts_.processes) {
    if (!std::isfinite(balance.energy.total)) break;  // The next output ends the run.
    if (!moment) moment.emplace(state, balance.potential, parts_.gravity, parts_.timeline);
    moment->events = events;
    const Changes changes = process->act(*moment, state.notes);
    events.insert(events.end(), changes.events.begin(), changes.events.end());
    if (!changes.alters_stars()) continue;
    moment.reset();
    const double before = balance.energy.total;
    apply(changes, parts_.gravity.constant, state);
    parts_.method.enter(state);
    balance = parts_.method.balance(state);
    state.exchanged.*changes.account += balance.energy.total - before;
  }
  state.flybys.clear();
  if (std::isfinite(balance.energy.total)) {
    if (!moment) moment.emplace(state, balance.potential, parts_.gravity, parts_.timeline);
    open_interval(*moment, state);
  } else {
    state.interval_end = state.time + state.tuning.interval;
  }
  return events;
}

/// `moment` looks at `state`.
void Driver::open_interval(const Moment& moment, State& state) {
  Method& method = parts_.method;
  double patience = HUGE_VAL;
  for (const auto& process : parts_.processes)
    patience = std::min(patience, process->patience(moment));
  if (parts_.force) {
    retune_under_force(method, moment, state);
  } else {
    method.retune(moment, state);
  }
  state.errors = {};
  const double step = std::ldexp(1.0, state.tuning.exponent);
  state.interval_end =
      std::clamp(state.time + patience / parts_.timeline.dt, std::nextafter(state.time, HUGE_VAL),
                 std::floor(state.time / step) * step + state.tuning.interval);
  method.regroup(state);
  if (is_guarded() && (moment.follows_edit || std::isnan(state.conserved_energy))) {
    State settled = state;
    method.settle(settled, /*exactly=*/false);
    state.conserved_energy = conserved_in(settled, method.balance(settled).energy);
  }
}

void Driver::begin_next_interval() {
  start_ = *std::exchange(end_, std::nullopt);
  if (is_guarded()) accepted_end_.reset();
  events_.insert(events_.end(), events_at_end_.begin(), events_at_end_.end());
  first_.reset();
  waiting_.clear();
  rewind();
}

/// The stars at `target`, if they are final and no whole step is needed.
std::optional<Sample> Driver::take_sample(const OutputTime& target) {
  const Place place = locate(target);
  if (place.time == start_.time && place.rest == 0) {
    if (first_) return std::exchange(first_, std::nullopt);
    if (now_.time > place.time) rewind();
    return sample_ahead(0);
  }
  if (!(target.steps() < accepted_end_) || has_ended()) return std::nullopt;
  while (!waiting_.empty() && !parts_.timeline.precedes(target.time, waiting_.front().first)) {
    auto [time, sample] = std::move(waiting_.front());
    waiting_.pop_front();
    if (time == target.time) return std::move(sample);
  }
  if (now_.time > place.time) rewind();
  if (now_.time < place.time || target.steps() >= now_.interval_end) return std::nullopt;
  return sample_ahead(place.rest);
}

bool Driver::keep_next_output(const OutputTime& target) {
  const std::optional<OutputTime> next =
      waiting_.empty() ? target : parts_.timeline.after(waiting_.back().first);
  const bool has_room = waiting_.size() < most_waiting_outputs &&
                        waiting_.size() * now_.stars.size() < most_waiting_stars;
  if (!next || !has_room || next->steps() >= now_.interval_end) return false;
  const Place place = locate(*next);
  if (place.time != now_.time) return false;
  waiting_.emplace_back(next->time, sample_ahead(place.rest));
  return true;
}

/// A short step on a copy, which leaves the run as it was.
Sample Driver::sample_ahead(double length) {
  Method& method = parts_.method;
  method.leave(now_);
  State shown = now_;
  if (length > 0) {
    push(KickAt::start, length / 2, shown);
    const StepReport report =
        cut_step(method, parts_.gravity, shown, length, parts_.stepping.dt, /*may_stop=*/false);
    method.leave(shown);
    shown.time += length;
    note(report, shown);
    push(KickAt::end, length / 2, shown);
  }
  method.settle(shown, /*exactly=*/true);
  std::vector<double> potential = method.potentials(shown);

  bool has_strayed = length > 0;
  const bool have_acted = shown.time == start_.time && !shown.edited_end;
  Events events;
  for (const auto& process : parts_.processes) {
    if (have_acted || !process->acts_at_outputs()) continue;
    const double before = energy_of(shown, potential);
    if (!std::isfinite(before)) break;
    const Changes changes =
        process->act({shown, potential, parts_.gravity, parts_.timeline}, shown.notes);
    events.insert(events.end(), changes.events.begin(), changes.events.end());
    if (!changes.alters_stars()) continue;
    apply(changes, parts_.gravity.constant, shown);
    method.enter(shown);
    potential = method.potentials(shown);
    shown.exchanged.*changes.account += energy_of(shown, potential) - before;
    has_strayed = true;
  }
  if (has_strayed) method.enter(now_);
  for (Event& event : events) event.time = not_defined;
  return sample_of(std::move(shown), std::move(potential), std::move(events));
}

}  // namespace kickdrift
