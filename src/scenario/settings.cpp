#include "scenario/settings.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/limits.hpp"
#include "scenario/automatic.hpp"

namespace kickdrift {
namespace {

const Integrator* read_integrator(Section& run, bool softened) {
  run.fallback("integrator", {softened ? "leapfrog" : "nested"});
  std::vector<std::string_view> names;
  for (const Integrator& integrator : integrators()) names.push_back(integrator.name);
  names.insert(names.end(), {"velocity-verlet", "verlet"});
  const Integrator* integrator = find_integrator(names[run.choice("integrator", names)]);
  if (integrator->is_collisional && softened) {
    run.refuse("integrator",
               "it follows exact gravity, so gravity.softening must be 0; for "
               "softened gravity use leapfrog or forward4");
  }
  return integrator;
}

void read_precision(Section& gravity, Settings& settings) {
  std::vector<std::string_view> names(precisions.size() + 1, "auto");
  std::ranges::transform(precisions, names.begin(), [](Precision each) { return name_of(each); });
  const std::size_t chosen = gravity.fallback("precision", {"auto"}).choice("precision", names);
  settings.precision_is_auto = chosen == precisions.size();
  settings.gravity.precision =
      settings.precision_is_auto ? settings.integrator->usual_precision : precisions.at(chosen);
}

void read_limits(Section& run, Settings& settings) {
  run.fallback("max_energy_error", {1e-2});
  settings.max_energy_error = run.number("max_energy_error");
  if (settings.max_energy_error <= 0) {
    run.refuse("max_energy_error", "must be positive (inf switches the stop off)");
  }
  if (!run.has("stop_at_bound_fraction")) return;
  const double fraction = run.number("stop_at_bound_fraction");
  if (fraction <= 0 || fraction >= 1) {
    run.refuse("stop_at_bound_fraction",
               "must be above 0 and below 1, such as 0.05 for 5% of the initial mass");
  }
  settings.stop_at_bound_fraction = fraction;
}

std::optional<Amount> positive_if_given(const Section& section, std::string_view name,
                                        const Measure& measure) {
  if (!section.has(name)) return std::nullopt;
  return section.positive(name, measure);
}

/// An interval that the run is cut into must not give more than `limit` of `what`.
void check_count(const Document& document, const std::string& key, double interval,
                 const Settings& settings, std::uint64_t limit, std::string_view what) {
  const double count = std::abs(settings.end.value_or(settings.start) - settings.start) / interval;
  if (count > static_cast<double>(limit)) {
    document.refuse(key,
                    fmt::format("that makes {:.3g} {}, and the limit is {}", count, what, limit));
  }
}

/// Nor may it be lost in the rounding of the times.
void check_interval(const Document& document, const std::string& key,
                    std::optional<double> interval, const Settings& settings, std::uint64_t limit,
                    std::string_view what) {
  if (!interval) return;
  check_count(document, key, *interval, settings, limit, what);
  const double latest = std::max(std::abs(settings.start), std::abs(settings.end.value_or(0)));
  if (*interval < 1e-13 * latest) {
    document.refuse(
        key, fmt::format("times near {:g} have too few digits for it; start nearer to 0", latest));
  }
}

void check_span(const Document& document, const Settings& settings,
                const std::vector<double>& times, std::string_view table) {
  const RunUnits units{settings.gravity.constant != 1};
  const double first = units.to_clock(times.front());
  const double last = units.to_clock(times.back());
  const double rounding = 1e-12 * (last - first);
  const auto check = [&](const char* key, double time, std::string_view more = "") {
    if (!(time < first - rounding || time > last + rounding)) return;
    document.refuse(key, fmt::format("{} covers only {:g} to {:g}{}{}", table, first, last,
                                     units.clock_label(), more));
  };
  check(settings.orbit && settings.orbit->rewind ? "cluster.orbit.rewind" : "run.start",
        settings.start);
  check("run.end", settings.end.value_or(first));
  // A tensor does not move the cluster.
  if (settings.orbit && table == "the trajectory")
    check("cluster.orbit", 0, ", and an orbit is given at time 0");
}

void check_tables(const Document& document, const Settings& settings) {
  for (const TermLaw& law : settings.gravity.history.laws) {
    if (law.tensors)
      check_span(document, settings, law.tensors->times(), "the table of tidal tensors");
    if (law.path && !law.path->joints.empty())
      check_span(document, settings, law.path->joints, "the trajectory");
  }
}

}  // namespace

StatedSettings::StatedSettings(Document& document, RunUnits units, double file_time)
    : orbit_(read_orbit(document, units)),
      field_(document, units),
      sun_(read_sun(document, units, field_)) {
  Section gravity(document, "gravity", units);
  Section run(document, "run", units);
  const Section output(document, "output", units);

  plain_.gravity.constant = units.gravitational_constant();
  softening_ = gravity.fallback("softening", {0.0}).not_negative("softening", measures::length);
  plain_.integrator = read_integrator(run, gravity.written("softening").number != 0);
  read_precision(gravity, plain_);
  plain_.has_friction = gravity.has("dynamical_friction") && gravity.flag("dynamical_friction");
  plain_.stellar = read_stellar_settings(document, units, plain_.integrator->is_collisional);
  const Section escapers(document, "escapers", units);
  detach_beyond_ = positive_if_given(escapers, "detach_beyond", measures::length);
  remove_beyond_ = positive_if_given(escapers, "remove_beyond", measures::length);

  if (!orbit_ || !orbit_->rewind) run.fallback("start", file_time, measures::time);
  if (run.has("start")) start_ = run.quantity("start", measures::time);
  if (run.has("end")) end_ = run.quantity("end", measures::time);
  dt_ = positive_if_given(run, "dt", measures::time);
  snapshot_every_ = positive_if_given(output, "snapshot_every", measures::time);
  diagnostics_every_ = positive_if_given(output, "diagnostics_every", measures::time);
  slope_min_mass_ = positive_if_given(output, "slope_min_mass", measures::mass);
  slope_max_mass_ = positive_if_given(output, "slope_max_mass", measures::mass);
  read_limits(run, plain_);
  if (plain_.integrator->is_collisional) {
    split_radius_ = positive_if_given(run, "split_radius", measures::length);
    if (run.has("tolerance")) plain_.tolerance = run.number_between("tolerance", 1e-15, 0.1);
  }

  check_intervals(document, in({units}));
  for (const char* table : {"cluster.orbit", "sun", "field", "gravity", "run", "output"}) {
    document.refuse_unused(table);
  }
}

Settings StatedSettings::in(const UnitSystem& units) const {
  const auto sized = [&](const std::optional<Amount>& amount) {
    return amount ? std::optional(amount->in(units)) : std::nullopt;
  };
  Settings settings = plain_;
  if (sun_) settings.sun = sun_->in(units);
  if (orbit_) settings.orbit = orbit_->in(units, settings.sun);
  settings.gravity.softening = softening_.in(units);
  settings.remove_beyond = sized(remove_beyond_);
  settings.detach_beyond = sized(detach_beyond_);
  if (detach_beyond_ && remove_beyond_ && detach_beyond_->in(units) >= remove_beyond_->in(units)) {
    detach_beyond_->refuse("escapers.remove_beyond would remove those stars first; make it larger");
  }

  const double birth = settings.orbit ? 0 - settings.orbit->rewind.value_or(NAN) : NAN;
  settings.start = start_ ? start_->in(units) : birth;
  if (start_ && std::abs(settings.start - birth) > 0) {
    start_->refuse("cluster.orbit.rewind sets another start");
  }
  field_.add_to(settings.gravity, units, units.run.from_clock(settings.start));
  settings.field_files = field_.files();
  settings.end = sized(end_);
  if (end_ && settings.stellar.any() && end_->in(units) < settings.start) {
    end_->refuse("stellar evolution, collisions and relativity cannot be run backwards");
  }
  settings.dt = sized(dt_);
  settings.split_radius = sized(split_radius_);
  settings.snapshot_every = sized(snapshot_every_);
  settings.diagnostics_every = sized(diagnostics_every_);
  settings.slope_min_mass = sized(slope_min_mass_);
  settings.slope_max_mass = sized(slope_max_mass_);
  if (slope_min_mass_ && slope_max_mass_ &&
      slope_min_mass_->in(units) >= slope_max_mass_->in(units)) {
    slope_min_mass_->refuse("must be below output.slope_max_mass");
  }
  return settings;
}

void check_intervals(const Document& document, const Settings& settings) {
  check_tables(document, settings);
  if (is_automatic(document, "run.dt") && document.has("run.split_radius")) {
    check_count(document, "run.dt", settings.dt.value(), settings, limits::first_steps,
                "of its first steps");
  } else {
    check_interval(document, "run.dt", settings.dt, settings, limits::steps, "steps");
  }
  check_interval(document, "output.snapshot_every", settings.snapshot_every, settings,
                 limits::snapshots, "snapshots");
  check_interval(document, "output.diagnostics_every", settings.diagnostics_every, settings,
                 limits::diagnostic_rows, "rows");
}

}  // namespace kickdrift
