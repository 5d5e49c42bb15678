#include "run/setup.hpp"

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"
#include "core/thresholds.hpp"
#include "dynamics/ladder/tuner.hpp"
#include "io/snapshot.hpp"
#include "run/default_method.hpp"
#include "run/faster_processor.hpp"
#include "run/first_lives.hpp"
#include "scenario/automatic.hpp"

namespace kickdrift {
namespace {

void require_end(Document& document) {
  if (document.has("cluster.like")) Section(document, "run").fallback("end", {std::int64_t{0}});
  if (!document.has("run.end")) document.refuse("run.end", "a run needs the time at which it ends");
}

/// Returns the first step of `nested`.
double choose_nested(InitialState& state, Document& document, const Freedom& freedom) {
  Settings& settings = state.settings;
  const RunUnits units = state.units.run;
  if (!settings.tolerance) {
    settings.tolerance = ladder::default_tolerance(state.stars);
    document.put("run.tolerance", {*settings.tolerance});
  }
  const Measurement& measurement = state.measurement;
  const ladder::FirstRung first = ladder::first_rung(
      state.stars, measurement.potential, measurement.diagnostics, settings.gravity,
      {.dt = units.from_clock(settings.dt.value_or(0)),
       .split_radius = settings.split_radius.value_or(0),
       .tolerance = settings.tolerance,
       .energy_scale = measurement.scales.energy_scale,
       .henon = state.units.henon,
       .freedom = freedom});
  if (!settings.split_radius) {
    put_automatic(document, "run.split_radius",
                  value_of(first.split_radius, measures::length, units));
  }
  settings.split_radius = first.split_radius;
  // Measured: the rounding of the sums in single precision is 9e-11 of the energy in an interval.
  if (settings.precision_is_auto &&
      (*settings.tolerance < 9e-10 || state.stars.size() < thresholds::fewest_for_floats)) {
    settings.gravity.precision = Precision::fp64;
  }
  return first.dt;
}

/// Chooses what the scenario leaves open of the method, and puts it in `document` too. Returns how
/// many times shorter the field has made the default step.
double choose_method(InitialState& state, Document& document, const Freedom& freedom) {
  Settings& settings = state.settings;
  const RunUnits units = state.units.run;
  const Integrator& integrator = *settings.integrator;
  const bool is_nested = integrator.is_collisional;
  const double dt = is_nested ? choose_nested(state, document, freedom)
                              : step_for_changing_field(state, default_fixed_step(state));
  if (settings.precision_is_auto) {
    put_automatic(document, "gravity.precision",
                  {std::string(name_of(settings.gravity.precision))});
  }
  if (settings.dt) return 1;
  const double shortened = is_nested ? dt : step_for_orbit(state, *integrator.recipe, dt);
  settings.dt = units.to_clock(shortened);
  put_automatic(document, "run.dt", value_of(*settings.dt, measures::time, units));
  return dt / shortened;
}

/// Adds the default outputs, and the scenario from which a run would take the very same values.
void complete(Setup& setup, Document& document) {
  Settings& settings = setup.settings;
  const RunUnits units = setup.units.run;
  const double dt = settings.dt.value();
  const double span = std::abs(settings.end.value() - settings.start);
  const double length = span > 0 ? span : 10 * units.to_clock(setup.units.henon.time());
  if (!settings.snapshot_every) settings.snapshot_every = length / 10;
  if (!settings.diagnostics_every) {
    settings.diagnostics_every = std::max(std::round(length / 100 / dt), 1.0) * dt;
  }
  setup.timeline = {settings.start, *settings.end, dt, *settings.snapshot_every,
                    *settings.diagnostics_every};
  Section(document, "output", units)
      .fallback("snapshot_every", *settings.snapshot_every, measures::time)
      .fallback("diagnostics_every", *settings.diagnostics_every, measures::time);
  check_intervals(document, settings);
  setup.scenario = document.text();
}

Setup set_up_from(InitialState state, Document& document, const Hardware& hardware) {
  const Settings& given = state.settings;
  const Freedom freedom{.of_step = !given.dt,
                        .of_radius = !given.split_radius,
                        .of_precision = given.integrator->is_collisional && given.precision_is_auto,
                        .on_gpu = hardware.processor == Processor::cuda &&
                                  !should_take_cpu(hardware, state.stars.size())};
  const double cost_of_orbit = choose_method(state, document, freedom);
  if (given.stellar.evolves) plan_first_legs(state.stars, *state.population, state.lives);
  Setup setup{
      .stars = std::move(state.stars),
      .population = std::move(state.population),
      .lives = std::move(state.lives),
      .units = state.units,
      .settings = std::move(state.settings),
      .freedom = freedom,
      .energy_scale = state.earlier_energy_scale.value_or(state.measurement.scales.energy_scale),
      .seed = state.seed,
      .at_start = std::move(state.measurement.diagnostics),
      .is_evolved = state.earlier_energy_scale.has_value(),
      .makes_binaries = document.has("cluster.binaries"),
      .cost_of_orbit = cost_of_orbit,
      .warnings = std::move(state.warnings)};
  setup.arrival = Arrival::of(document, setup.settings, setup.units.run);
  complete(setup, document);
  return setup;
}

}  // namespace

Setup set_up(Document document, const Hardware& hardware, Reporter* reporter) {
  if (document.has("cluster")) require_end(document);
  return set_up_from(make_initial_state(document, {hardware}, nullptr, reporter), document,
                     hardware);
}

Setup set_up_live(Document document, const Snapshot* stars, const Hardware& summing,
                  const std::function<Hardware(std::size_t stars)>& choose) {
  InitialState state = make_initial_state(document, {summing}, stars);
  const Hardware hardware = choose(state.stars.size());
  Settings& settings = state.settings;
  if (!settings.end) {
    settings.end = settings.start;
    document.put("run.end", value_of(settings.start, measures::time, state.units.run));
  }
  return set_up_from(std::move(state), document, hardware);
}

void move_end(Setup& setup, double end) {
  Document document(setup.scenario, "the scenario");
  Settings settings = setup.settings;
  const auto put = [&](const char* key, std::optional<double>& setting, double time) {
    setting = time;
    document.put(key, value_of(time, measures::time, setup.units.run));
  };
  put("run.end", settings.end, end);
  // Outputs that nobody has asked for must not run into their limits.
  const double least = 2 * std::abs(end - settings.start) / limits::snapshots;
  if (settings.snapshot_every < least) put("output.snapshot_every", settings.snapshot_every, least);
  if (settings.diagnostics_every < least) {
    put("output.diagnostics_every", settings.diagnostics_every, least);
  }
  check_intervals(document, settings);
  setup.settings = std::move(settings);
  complete(setup, document);
}

Setup set_up_again(Document document, const Snapshot& state) {
  require_end(document);
  if (!state.energy_scale || !document.has("run.dt")) {
    throw InputError("the restart state does not belong to the stars that it is stored with");
  }
  const UnitSystem units{state.units, state.henon, state.restart.value().ledger.relaxation_time};
  Setup setup{.stars = state.stars,
              .units = units,
              .settings = StatedSettings(document, state.units, 0).in(units),
              .energy_scale = *state.energy_scale,
              .seed = state.seed,
              .makes_binaries = document.has("cluster.binaries")};
  setup.population =
      make_population(document, setup.settings.stellar, setup.settings.start,
                      state.stellar.first_age.value_or(setup.settings.stellar.age), state);
  setup.arrival = Arrival::of(document, setup.settings, units.run);
  document.fix_units(units);
  complete(setup, document);
  return setup;
}

}  // namespace kickdrift
