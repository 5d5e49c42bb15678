#include "scenario/settings.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/limits.hpp"
#include "scenario/field_keys.hpp"

namespace kickdrift {
namespace {

const Integrator* read_integrator(Section& run, bool softened) {
  run.fallback("integrator", {softened ? "leapfrog" : "nested"});
  std::vector<std::string_view> names{"nested"};
  for (const Integrator& integrator : integrators()) names.push_back(integrator.name);
  names.insert(names.end(), {"velocity-verlet", "verlet"});
  const Integrator* integrator = find_integrator(names[run.choice("integrator", names)]);
  if (integrator == nullptr && softened) {
    run.refuse("integrator",
               "it follows exact gravity, so gravity.softening must be 0; for "
               "softened gravity use leapfrog or forward4");
  }
  return integrator;
}

void read_precision(Section& gravity, Settings& settings) {
  std::vector<std::string_view> names(precisions.size() + 1, "auto");
  std::ranges::transform(precisions, names.begin(), name_of);
  const std::size_t chosen = gravity.fallback("precision", {"auto"}).choice("precision", names);
  const Precision usual = settings.is_nested() ? Precision::fp32 : Precision::fp64;
  settings.precision_is_auto = chosen == precisions.size();
  settings.gravity.precision = settings.precision_is_auto ? usual : precisions.at(chosen);
}

double read_start(Section& run, const std::optional<Orbit>& orbit, double file_time) {
  if (!orbit || !orbit->rewind) {
    return run.fallback("start", file_time, measures::time).quantity("start", measures::time);
  }
  const double birth = 0 - *orbit->rewind;
  if (std::isnan(birth)) return run.has("start") ? run.quantity("start", measures::time) : birth;
  const double start =
      run.fallback("start", birth, measures::time).quantity("start", measures::time);
  if (std::abs(start - birth) > 0) run.refuse("start", "cluster.orbit.rewind sets another start");
  return start;
}

/// An interval that the run is cut into, which must not give more than `limit` of `what`.
std::optional<double> read_interval(const Section& section, std::string_view name,
                                    const Settings& settings, std::uint64_t limit,
                                    std::string_view what) {
  if (!section.has(name)) return std::nullopt;
  const double interval = section.positive(name, measures::time);
  const double count = std::abs(settings.end.value_or(settings.start) - settings.start) / interval;
  if (count > static_cast<double>(limit)) {
    section.refuse(name,
                   fmt::format("that makes {:.3g} {}, and the limit is {}", count, what, limit));
  }
  const double latest = std::max(std::abs(settings.start), std::abs(settings.end.value_or(0)));
  if (interval < 1e-13 * latest) {
    section.refuse(
        name, fmt::format("times near {:g} have too few digits for it; start nearer to 0", latest));
  }
  return interval;
}

void read_accuracy(Section& run, Settings& settings) {
  run.fallback("max_energy_error", {1e-2});
  settings.max_energy_error = run.number("max_energy_error");
  if (settings.max_energy_error <= 0) {
    run.refuse("max_energy_error", "must be positive (inf switches the stop off)");
  }
  if (!settings.is_nested()) return;
  if (run.has("split_radius"))
    settings.split_radius = run.positive("split_radius", measures::length);
  if (run.has("tolerance")) settings.tolerance = run.number_between("tolerance", 1e-15, 0.1);
  settings.gravity.split_radius = settings.split_radius.value_or(0);
}

}  // namespace

Settings read_settings(Document& document, const UnitSystem& units, double file_time) {
  Section gravity(document, "gravity", units);
  Section run(document, "run", units);
  const Section output(document, "output", units);

  Settings settings{.orbit = read_orbit(document, units), .sun = read_sun(document, units)};
  settings.gravity.constant = units.run.gravitational_constant();
  settings.gravity.field = read_field(document, units);
  settings.gravity.softening =
      gravity.fallback("softening", {0.0}).not_negative("softening", measures::length);
  settings.integrator = read_integrator(run, settings.gravity.softening != 0);
  read_precision(gravity, settings);

  settings.start = read_start(run, settings.orbit, file_time);
  if (run.has("end")) settings.end = run.quantity("end", measures::time);
  settings.dt = read_interval(run, "dt", settings, limits::steps, "steps");
  settings.snapshot_every =
      read_interval(output, "snapshot_every", settings, limits::snapshots, "snapshots");
  settings.diagnostics_every =
      read_interval(output, "diagnostics_every", settings, limits::diagnostic_rows, "rows");
  read_accuracy(run, settings);

  for (const char* table : {"cluster.orbit", "sun", "field", "gravity", "run", "output"}) {
    document.refuse_unused(table);
  }
  return settings;
}

}  // namespace kickdrift
