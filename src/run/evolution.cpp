#include "run/evolution.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/energy.hpp"
#include "core/version.hpp"
#include "dynamics/encounters/nested.hpp"
#include "dynamics/fixed_stepper.hpp"
#include "kernels/reference.hpp"

namespace kickdrift {
namespace {

void check_first_forces(Backend& backend, Particles stars, Processor processor) {
  constexpr std::size_t sample = 32;
  stars.position_low.clear();
  backend.update_forces();
  const ForceError error =
      compare_with_reference(stars, backend.gravity(), backend.accelerations(), sample);
  if (error.acceptable()) return;
  throw MachineError(
      fmt::format("the {} back end's first force on star {} is off by {:.2g} times what rounding "
                  "in {} precision "
                  "allows; run `kickdrift check`, or choose another --backend or gravity.precision",
                  name_of(processor), stars.ids[error.star], error.of_tolerance,
                  name_of(backend.gravity().precision)));
}

std::unique_ptr<Stepper> make_stepper(Backend& backend, const Setup& setup) {
  const Settings& settings = setup.settings;
  const double dt = setup.units.run.from_clock(setup.timeline.dt);
  const double direction = setup.timeline.direction();
  if (!settings.is_nested()) {
    return make_fixed_stepper(backend, setup.stars, *settings.integrator, direction * dt);
  }
  return make_nested_stepper(backend, setup.stars,
                             {dt, settings.split_radius.value(), settings.tolerance.value()},
                             direction, setup.units.henon, setup.energy_scale);
}

std::string_view advice_on_accuracy(const Settings& settings) {
  if (settings.is_nested()) return "lower run.tolerance or run.dt";
  if (settings.gravity.softening > 0) return "shorten run.dt, or raise gravity.softening";
  return "no fixed step can follow close encounters without softening, so use run.integrator = "
         "\"nested\", set gravity.softening, or shorten run.dt";
}

}  // namespace

std::string arithmetic_of(const Hardware& hardware) {
  const HardwareInfo info = describe(hardware);
  const int processes = hardware.team->share().count;
  return fmt::format("kickdrift {} on {} ({}){}", version, info.name, info.detail,
                     processes > 1 ? fmt::format(" in {} processes", processes) : "");
}

Evolution::Evolution(const Setup& setup, const Hardware& hardware)
    : setup_(setup),
      backend_(make_backend(hardware, setup.stars, setup.settings.gravity)),
      ledger_{.mass = setup.stars.mass,
              .last_output_time = setup.timeline.start,
              .relaxation_time = setup.units.relaxation_time,
              .arithmetic = arithmetic_of(hardware)},
      next_(setup.timeline.first()) {
  check_first_forces(*backend_, setup.stars, hardware.processor);
  stepper_ = make_stepper(*backend_, setup);
}

void Evolution::resume(const Restart& restart) {
  stepper_->resume(restart.integrator);
  ledger_.arithmetic = std::exchange(ledger_, restart.ledger).arithmetic;
  const double now = status().time;
  plan_next_output();
  if (next_ || !setup_.timeline.after(ledger_.last_output_time)) return;
  throw InputError(fmt::format(
      "run.end is {0:g}{2}, but the run is at {1:g}{2} already; to end earlier, branch from a "
      "snapshot with --from",
      setup_.timeline.end, now, setup_.units.run.clock_label()));
}

/// A new cadence can ask for times that the steps have passed.
void Evolution::plan_next_output() {
  next_ = setup_.timeline.after(ledger_.last_output_time);
  while (next_ && next_->step < stepper_->earliest_step())
    next_ = setup_.timeline.after(next_->time);
}

std::optional<Output> Evolution::advance(std::uint64_t max_steps) {
  const OutputTime when = next_.value();
  std::optional<Sample> sample = stepper_->advance(setup_.timeline, when, max_steps);
  if (!sample) {
    backend_->synchronize();
    return std::nullopt;
  }
  const Gravity& gravity = setup_.settings.gravity;
  refine_potentials(sample->stars, gravity, sample->potential);
  Diagnostics diagnostics = measure(sample->stars, sample->potential, gravity);

  if (ledger_.outputs == 0) ledger_.initial_energy = diagnostics.total_energy;
  const double error = (diagnostics.total_energy - ledger_.initial_energy) / setup_.energy_scale;
  if (!std::isfinite(error) || std::abs(error) > setup_.settings.max_energy_error) {
    give_up(when.time, error);
  }
  ledger_.energy_error = error;
  ledger_.largest_energy_error = std::max(ledger_.largest_energy_error, std::abs(error));
  ledger_.last_output_time = when.time;
  ++ledger_.outputs;
  if (when.snapshot) ++ledger_.snapshots;
  plan_next_output();
  return Output{when, std::move(*sample), std::move(diagnostics)};
}

Restart Evolution::restart() {
  ledger_.steps_taken = stepper_->steps_taken();
  if (ledger_.steps_taken > 0 || ledger_.outputs > 1)
    ledger_.direction = setup_.timeline.direction();
  return {stepper_->restart_state(), ledger_};
}

std::optional<Particles> Evolution::current_stars() {
  std::optional<Particles> stars = stepper_->current_stars();
  if (stars && !(std::ranges::all_of(stars->position, is_finite) &&
                 std::ranges::all_of(stars->velocity, is_finite))) {
    give_up(status().time, NAN);
  }
  return stars;
}

RunStatus Evolution::status() const {
  const Timeline& timeline = setup_.timeline;
  const double steps = stepper_->steps_taken();
  const double by_steps = timeline.start + timeline.direction() * timeline.dt * steps;
  const bool is_past_output = timeline.direction() * (by_steps - ledger_.last_output_time) > 0;
  return {.time = is_past_output && !finished() ? by_steps : ledger_.last_output_time,
          .steps = steps,
          .snapshots = ledger_.snapshots,
          .energy_error = ledger_.energy_error,
          .largest_energy_error = ledger_.largest_energy_error,
          .finished = finished()};
}

void Evolution::give_up(double time, double energy_error) const {
  const std::string fault =
      std::isfinite(energy_error)
          ? fmt::format("the energy error is {:.2e}, past run.max_energy_error = {:g}",
                        energy_error, setup_.settings.max_energy_error)
          : "the stars' state is no longer finite";
  throw AccuracyError(fmt::format("at t = {:g}{} {}; {}", time, setup_.units.run.clock_label(),
                                  fault, advice_on_accuracy(setup_.settings)));
}

}  // namespace kickdrift
