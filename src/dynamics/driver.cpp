#include "dynamics/driver.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "dynamics/guard.hpp"
#include "dynamics/interlude.hpp"
#include "dynamics/steps.hpp"

namespace kickdrift {

Driver::Driver(DriverParts parts, Particles stars, std::vector<Life> lives)
    : parts_(std::move(parts)) {
  State first = parts_.method.first_state(std::move(stars));
  first.lives = std::move(lives);
  begin(std::move(first), /*has_notes=*/false);
}

Driver::Driver(DriverParts parts, Progress progress) : parts_(std::move(parts)) {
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
  if (!has_notes || (parts_.is_guarded() && std::isnan(state.conserved_energy))) {
    method.enter(state);
    const Particles given = state.stars;
    std::vector<double> potential = method.potentials(state);
    const Moment moment(state, potential, parts_.gravity, parts_.timeline);
    if (!has_notes) {
      for (const auto& process : parts_.processes) process->begin(moment, state.notes);
    }
    open_interval(parts_, moment, state);
    first_ = Sample{state, std::move(potential)};
    first_->stars = given;
  }
  start_ = std::move(state);
  if (!parts_.is_guarded()) accepted_end_ = HUGE_VAL;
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
  State state = static_cast<const State&>(last);
  Sample edited = edit(parts_, changes, last.potential, state);
  start_ = std::move(state);
  end_.reset();
  first_.reset();
  waiting_.clear();
  if (parts_.is_guarded()) accepted_end_.reset();
  is_at_output_ = true;
  for (const Event& event : last.events)
    events_.emplace_back(event).time = parts_.timeline.time_at(start_.time);
  events_.insert(events_.end(), changes.events.begin(), changes.events.end());
  rewind();
  return edited;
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
  if (parts_.is_guarded() && (is_at_output_ || now_.time == start_.time))
    return {start_, accepted_end_};
  parts_.method.leave(now_);
  if (!parts_.is_guarded()) return {now_};  // There is never a way back.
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

void Driver::step() {
  const double from = now_.time;
  const StepReport report = take_step(parts_, now_);
  if (accepted_end_ || is_past_end(from)) return;
  monitor_.note_step(time_to_report(), report.effort, report.roughest, now_.stars);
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
  if (!parts_.is_guarded() && parts_.processes.empty()) {
    now_.interval_end = std::floor(now_.time) + now_.tuning.interval;
    ++now_.intervals;
    return;
  }
  Method& method = parts_.method;
  method.leave(now_);
  State end = now_;
  method.settle(end, /*exactly=*/false);
  Balance balance = method.balance(end);
  if (parts_.is_guarded()) {
    if (!passes_guard(balance.energy, end)) return rewind();
    accepted_end_ = end.time;
  }
  events_at_end_ = close_interval(parts_, std::move(balance), end);
  end_ = std::move(end);
}

/// Sets the halvings of the next interval, or those of this one's repeat.
bool Driver::passes_guard(const Energy& energy, State& end) {
  const double tolerance = parts_.stepping.tolerance.value();
  const double error = conserved_in(end, energy) - end.conserved_energy;
  const Verdict verdict = judge(end, energy, tolerance);
  // An interval that another machine accepted stays accepted: its outputs are written.
  if (verdict.outcome == Verdict::Outcome::repeat && !accepted_end_) {
    start_.tuning.halvings = verdict.halvings;
    const double wasted = end.work.total - start_.work.total;
    start_.work = {end.work.total, start_.work.repeated + wasted, 0, end.work.top + end.work.extra};
    waiting_.clear();
    return false;
  }
  if (verdict.outcome == Verdict::Outcome::give_up && !accepted_end_) {
    monitor_.note_uncured(time_to_report(), std::abs(error) / end.tuning.energy_scale, tolerance);
  }
  end.tuning.halvings = verdict.halvings;
  end.conserved_energy += error;
  return true;
}

void Driver::begin_next_interval() {
  start_ = *std::exchange(end_, std::nullopt);
  if (parts_.is_guarded()) accepted_end_.reset();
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
  if (std::optional<Sample> sample = waiting_.take(target, parts_.timeline)) return sample;
  if (now_.time > place.time) rewind();
  if (now_.time < place.time || target.steps() >= now_.interval_end) return std::nullopt;
  return sample_ahead(place.rest);
}

bool Driver::keep_next_output(const OutputTime& target) {
  const std::optional<OutputTime> next = waiting_.next(target, parts_.timeline, now_.stars.size());
  if (!next || next->steps() >= now_.interval_end) return false;
  const Place place = locate(*next);
  if (place.time != now_.time) return false;
  waiting_.add(*next, sample_ahead(place.rest));
  return true;
}

/// A short step on a copy, which leaves the run as it was.
Sample Driver::sample_ahead(double length) {
  Method& method = parts_.method;
  method.leave(now_);
  Sample shown{now_};
  if (length > 0) take_short_step(parts_, length, shown);
  method.settle(shown, /*exactly=*/true);
  shown.potential = method.potentials(shown);
  const bool have_acted = shown.time == start_.time && !shown.edited_end;
  const bool has_changed = !have_acted && act_at_output(parts_, shown);
  if (length > 0 || has_changed) method.enter(now_);
  return shown;
}

}  // namespace kickdrift
