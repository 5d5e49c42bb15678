#include "run/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/same_stars.hpp"
#include "core/version.hpp"
#include "dynamics/tails/detaching.hpp"
#include "kernels/reference.hpp"
#include "processes/processes.hpp"
#include "run/faster_processor.hpp"

namespace kickdrift {
namespace {

/// `nested` sums the smooth law of its `split_radius`, and the others Newton's.
void check_first_forces(Backend& backend, Particles stars, std::optional<double> split_radius,
                        Processor processor) {
  constexpr std::size_t sample = 32;
  stars.position_low.clear();
  const std::optional<Shell> shell =
      split_radius ? std::optional(Shell{*split_radius}) : std::nullopt;
  const std::vector<Vec3> forces = first_forces(backend, stars, shell);
  const ForceError error =
      compare_with_reference(stars, backend.gravity().at({}), forces, sample, shell);
  if (error.acceptable()) return;
  throw MachineError(
      fmt::format("the {} back end's first force on star {} is off by {:.2g} times what rounding "
                  "in {} precision "
                  "allows; run `kickdrift check`, or choose another --backend or gravity.precision",
                  name_of(processor), stars.ids[error.star], error.of_tolerance,
                  name_of(backend.gravity().precision)));
}

Stepping stepping_of(const Setup& setup) {
  Stepping stepping{
      .dt = setup.timeline.direction() * setup.units.run.from_clock(setup.timeline.dt),
      .split_radius = setup.settings.split_radius.value_or(0),
      .tolerance = setup.settings.tolerance,
      .energy_scale = setup.energy_scale,
      .henon = setup.units.henon,
      .freedom = setup.freedom,
      .times = setup.times,
      .close_physics = setup.settings.stellar.close_physics};
  // The step follows the orbit, but the Hénon time of a stream or a merger may be far longer.
  if (setup.settings.detach_beyond) stepping.longest_interval = 32;
  if (setup.settings.has_friction) stepping.longest_interval = 16;
  return stepping;
}

std::unique_ptr<Method> method_for(const Setup& setup, Backend& backend) {
  const Integrator& integrator = *setup.settings.integrator;
  const Stepping stepping = stepping_of(setup);
  std::unique_ptr<Method> method = integrator.make(backend, *integrator.recipe, stepping);
  if (const auto distance = setup.settings.detach_beyond) {
    return tails::with_detached_tails(std::move(method), backend.gravity(), stepping, *distance);
  }
  return method;
}

/// In the order in which they act. Those that only watch come together, and share one census.
Processes processes_of(const Setup& setup) {
  const Settings& settings = setup.settings;
  Processes processes;
  if (settings.stellar.close_physics.any()) processes.push_back(make_mergers(setup.population));
  if (settings.stellar.evolves) processes.push_back(make_stellar_evolution(setup.population));
  if (settings.integrator->is_collisional) {
    processes.push_back(with_planet_log(make_binary_log(setup.energy_scale)));
    processes.push_back(make_ejection_log(setup.units.run));
  }
  if (const auto fraction = settings.stop_at_bound_fraction) {
    processes.push_back(make_dissolution_stop(*fraction, setup.units.henon, setup.units.run));
  }
  if (settings.has_friction) processes.push_back(make_friction(setup.units.run));
  if (const auto& arrival = setup.arrival; arrival && setup.timeline.direction() > 0) {
    processes.push_back(
        make_steering([orbit = *arrival](double time) { return orbit.orbit_at(time); }));
  }
  if (settings.remove_beyond) processes.push_back(make_escaper_removal(*settings.remove_beyond));
  if (const auto distance = settings.detach_beyond)
    processes.push_back(make_detachment(*distance, setup.units.run));
  return processes;
}

/// A run that has lost stars stays on a GPU.
Hardware hardware_for(const Setup& setup, const Hardware& offered,
                      const std::optional<Restart>& restart) {
  if (!should_take_cpu(offered, setup.stars.size())) return offered;
  if (restart && restart->ledger.arithmetic.find("compute capability") != std::string::npos)
    return offered;
  return {.team = offered.team};
}

std::string_view advice_on_accuracy(const Settings& settings) {
  if (settings.integrator->is_collisional) return "lower run.tolerance";
  if (settings.gravity.softening > 0) return "shorten run.dt, or raise gravity.softening";
  return "no fixed step can follow close encounters without softening, so use run.integrator = "
         "\"nested\", set gravity.softening, or shorten run.dt";
}

}  // namespace

std::string arithmetic_of(const Hardware& hardware) {
  const HardwareInfo info = describe(hardware);
  const int processes = hardware.team->share().count;
  // A card's clock, memory and driver, which follow its compute capability, change no bit.
  return fmt::format("kickdrift {} on {} ({}){}", version, info.name,
                     hardware.processor == Processor::cuda
                         ? info.detail.substr(0, info.detail.find(','))
                         : info.detail,
                     processes > 1 ? fmt::format(" in {} processes", processes) : "");
}

Run::Run(Setup setup, const Hardware& hardware, const std::optional<Restart>& restart)
    : setup_(std::move(setup)),
      hardware_(hardware_for(setup_, hardware, restart)),
      backend_(make_backend(hardware_, setup_.stars, setup_.settings.gravity)),
      ledger_{.last_output_time = setup_.timeline.start,
              .relaxation_time = setup_.units.relaxation_time},
      next_(setup_.timeline.first()) {
  require_same_stars(*hardware_.team, setup_.stars);
  setup_.spares_gpu = hardware_.processor != hardware.processor;
  check_first_forces(*backend_, setup_.stars, setup_.settings.split_radius, hardware_.processor);
  method_ = method_for(setup_, *backend_);
  if (restart) {
    resume(*restart);
  } else {
    driver_.emplace(parts(), setup_.stars, setup_.lives);
  }
  ledger_.arithmetic = arithmetic_of(hardware_);
}

DriverParts Run::parts() {
  return {*method_,        backend_->gravity(),  stepping_of(setup_),
          setup_.timeline, processes_of(setup_), setup_.force};
}

void Run::resume(const Restart& restart) {
  Progress progress = from_restart_state(restart.integrator, setup_.stars, *method_);
  if (const SharedPopulation& population = setup_.population) {
    population->revive(progress.start.lives, progress.start.stars.mass);
    if (progress.now) population->revive(progress.now->lives, progress.now->stars.mass);
  }
  driver_.emplace(parts(), std::move(progress));
  ledger_ = restart.ledger;
  const Timeline& timeline = setup_.timeline;
  next_ = timeline.after(ledger_.last_output_time);
  if (driver_->has_ended() && steps_to_last_output() >= driver_->time()) next_.reset();

  // A new cadence can ask for times that the steps have passed.
  const double earliest = driver_->earliest_time();
  if (!next_ || next_->steps() >= earliest) return;
  for (next_ = timeline.after(timeline.time_at(earliest - 1));
       next_ && next_->steps() < earliest;) {
    next_ = timeline.after(next_->time);
  }
  if (next_) return;
  throw InputError(fmt::format(
      "run.end is {0:g}{2}, but the run is at {1:g}{2} already; to end earlier, branch from a "
      "snapshot with --from",
      timeline.end, timeline.time_at(driver_->time()), setup_.units.run.clock_label()));
}

std::optional<Output> Run::advance(std::uint64_t max_steps) {
  OutputTime when = next_.value();
  std::optional<Sample> sample = driver_->advance(when, max_steps);
  if (driver_->has_ended()) {
    if (!sample) {
      when = setup_.timeline.snapshot_at(setup_.timeline.time_at(driver_->time()));
      sample = driver_->advance(when, 0).value();
    }
    when.snapshot = true;
  }
  if (!sample) {
    backend_->synchronize();
    return std::nullopt;
  }
  Output output = account_for(when, std::move(*sample));
  next_ = driver_->has_ended() ? std::nullopt : setup_.timeline.after(when.time);
  return output;
}

std::optional<Output> Run::settle() {
  const double steps = driver_->earliest_time();
  const double time = setup_.timeline.time_at(steps);
  if (!setup_.timeline.precedes(ledger_.last_output_time, time)) return std::nullopt;
  next_ = {time, static_cast<std::uint64_t>(steps), steps - std::floor(steps), true};
  return advance(0);
}

void Run::extend(double end) {
  move_end(setup_, end);
  driver_->set_timeline(setup_.timeline);
}

Output Run::amend(const Output& last, const Changes& changes) {
  Output output = account_for(last.when, driver_->amend(last.sample, changes), /*is_edited=*/true);
  setup_.stars.component_names = output.sample.stars.component_names;
  return output;
}

void Run::rescale(double energy_scale) {
  Restart now = restart();
  now.ledger.initial_energy += now.ledger.energy_error * (setup_.energy_scale - energy_scale);
  setup_.energy_scale = energy_scale;
  driver_.reset();
  method_ = method_for(setup_, *backend_);
  resume(now);
}

void Run::renew(const Restart& restart, double energy_scale) {
  driver_.reset();
  method_.reset();
  backend_.reset();
  setup_.energy_scale = energy_scale;
  backend_ = make_backend(hardware_, setup_.stars, setup_.settings.gravity);
  const Integrator& integrator = *setup_.settings.integrator;
  method_ = integrator.make(*backend_, *integrator.recipe, stepping_of(setup_));
  resume(restart);
}

Output Run::account_for(const OutputTime& when, Sample sample, bool is_edited) {
  require_same_stars(*hardware_.team, sample.stars);
  const Gravity gravity = setup_.settings.gravity.at(sample.clock);
  Diagnostics diagnostics =
      measure(sample.stars, sample.potential, gravity, sample.tails.is_detached);
  Miss miss;
  if (setup_.arrival && !is_edited) {
    miss = setup_.arrival->correct(when.time, sample, diagnostics, gravity);
  }
  const double conserved = diagnostics.total_energy - sample.energy_gained();
  if (ledger_.outputs == 0 && when.steps() == 0) ledger_.initial_energy = conserved;
  const double error = (conserved - ledger_.initial_energy) / setup_.energy_scale;
  if (!std::isfinite(error) || std::abs(error) > setup_.settings.max_energy_error) {
    give_up(when.time, error);
  }
  ledger_.energy_error = error;
  ledger_.largest_energy_error = std::max(ledger_.largest_energy_error, std::abs(error));
  ledger_.last_output_time = when.time;
  ++ledger_.outputs;
  steps_at_output_ = sample.steps;
  crossing_time_ =
      std::sqrt(std::pow(diagnostics.bound_half_mass_radius, 3) / diagnostics.bound_mass);
  if (when.snapshot) ++ledger_.snapshots;
  return {when, std::move(sample), std::move(diagnostics), miss};
}

double Run::steps_to_last_output() const {
  return setup_.timeline.snapshot_at(ledger_.last_output_time).steps();
}

Restart Run::restart() {
  Progress progress = driver_->progress();
  const State& latest = progress.now ? *progress.now : progress.start;
  ledger_.steps_taken = std::max(latest.time, steps_to_last_output());
  if (ledger_.steps_taken > 0) ledger_.direction = setup_.timeline.direction();
  return {to_restart_state(std::move(progress)), ledger_};
}

std::optional<Particles> Run::current_stars() {
  if (driver_->time() <= steps_to_last_output()) return std::nullopt;
  Particles stars = driver_->current_stars();
  if (!std::ranges::all_of(stars.position, is_finite) ||
      !std::ranges::all_of(stars.velocity, is_finite)) {
    give_up(status().time, NAN);
  }
  return stars;
}

double Run::logged_time() const { return setup_.timeline.time_at(driver_->earliest_time()); }

Events Run::take_events() {
  Events events = driver_->take_events();
  ledger_.events += events.size();
  return events;
}

RunStatus Run::status() const {
  const double steps = driver_->time();
  const bool is_past_output = steps > steps_to_last_output() && !driver_->is_at_output();
  return {.time = is_past_output ? setup_.timeline.time_at(steps) : ledger_.last_output_time,
          .steps = steps,
          .steps_taken =
              is_past_output ? driver_->steps() : steps_at_output_.value_or(driver_->steps()),
          .snapshots = ledger_.snapshots,
          .events = ledger_.events,
          .energy_error = ledger_.energy_error,
          .largest_energy_error = ledger_.largest_energy_error,
          .crossing_time = crossing_time_,
          .finished = finished(),
          .dissolved_at = driver_->has_ended()
                              ? std::optional(driver_->notes().decline.value().since)
                              : std::nullopt};
}

void Run::give_up(double time, double energy_error) const {
  const std::string fault =
      std::isfinite(energy_error)
          ? fmt::format("the energy error is {:.2e}, past run.max_energy_error = {:g}",
                        energy_error, setup_.settings.max_energy_error)
          : "the stars' state is no longer finite";
  throw AccuracyError(fmt::format("at t = {:g}{} {}; {}", time, setup_.units.run.clock_label(),
                                  fault, advice_on_accuracy(setup_.settings)));
}

}  // namespace kickdrift
