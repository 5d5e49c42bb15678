#include "dynamics/ladder/tuner.hpp"

#include <numbers>

#include "analysis/averages.hpp"
#include "core/smooth_law.hpp"
#include "core/thresholds.hpp"
#include "dynamics/ladder/conditions.hpp"
#include "dynamics/ladder/field_step.hpp"
#include "dynamics/passages.hpp"

namespace kickdrift::ladder {
namespace {

using namespace thresholds;

/// In the cluster's lengths, a radius that holds a handful of stars wherever they go.
constexpr double handful_radius = 1e4;

double power_of_two_under(double value) { return std::ldexp(1.0, std::ilogb(1.001 * value)); }

/// The top radius over the way that a typical body goes in a step. Encounters hold the same share
/// of the stars' own gravity however hot they are, and in a stream that is little beside the energy
/// by which errors are judged.
double steps_per_radius(const Particles& stars, const Tuning& tuning, const Stepping& stepping) {
  const double binding =
      stepping.henon.gravitational_constant * tuning.mass * tuning.mass / (4 * tuning.length);
  const double tolerance =
      stepping.tolerance.value() * std::max(1.0, tuning.energy_scale / (2 * binding));
  const double share = most_for_whole_radius / static_cast<double>(count_massive(stars));
  const double steps = std::clamp(steps_per_top_radius * std::pow(share, 0.2),
                                  fewest_steps_per_top_radius, steps_per_top_radius);
  return std::max(steps * refinement_for(tolerance), fewest_crossing_steps);
}

/// How many times shorter the steps are than on a CPU. The intervals are as long as there.
double shortening_of(const Particles& stars, const Tuning& tuning) {
  if (!tuning.freedom.on_gpu) return 1;
  const double wanted = std::pow(static_cast<double>(stars.size()) / most_for_long_steps, 2.0 / 3);
  return power_of_two_under(std::clamp(std::numbers::sqrt2 * wanted, 1.0, most_shortening));
}

/// The step to start from, in the run's units.
double natural_step(const Particles& stars, const Conditions& conditions, const Tuning& tuning,
                    const Stepping& stepping) {
  const double time = conditions.units.length / conditions.speed;
  if (!std::isfinite(time)) return 0x1p40 * stepping.henon.time();  // A lone multiple has none.
  if (stars.size() > handful) {
    return time / (steps_per_crossing * shortening_of(stars, tuning) *
                   refinement_for(stepping.tolerance.value()));
  }
  // A few of them in a tight encounter must not set the pace.
  return std::max(time / 8,
                  orbit_times(stars, conditions.units.gravitational_constant).typical / 512);
}

void take_stock(const Conditions& conditions, const Stepping& stepping, Tuning& tuning) {
  const bool has_scale = std::isfinite(conditions.units.length / conditions.speed);
  tuning.length = has_scale ? conditions.units.length : stepping.henon.length;
  tuning.speed = has_scale ? conditions.speed : stepping.henon.velocity();
  tuning.mass = conditions.units.mass;
}

double radius_for(double dt, const Particles& stars, const Tuning& tuning,
                  const Stepping& stepping) {
  if (stars.size() > handful) return steps_per_radius(stars, tuning, stepping) * tuning.speed * dt;
  double extent = tuning.length;
  for (const Vec3 position : stars.position) {
    extent = std::max(extent, norm(position - stars.position.front()));
  }
  return handful_radius * extent;
}

/// Rungs are summed by the back end for as long as each body has many neighbours on the next.
int dense_rungs_for(const State& state) {
  std::vector<bool> heads_body(state.stars.size(), true);
  for (const Body& body : state.forest) {
    for (const Orbit& orbit : body.orbits) heads_body[orbit.second] = false;
  }
  std::vector<Vec3> places;
  for (std::size_t row = 0; row < heads_body.size(); ++row) {
    if (heads_body[row]) places.push_back(state.stars.position[row]);
  }
  const Tuning& tuning = state.tuning;
  const double most = (tuning.freedom.on_gpu ? most_listed_on_gpu : most_listed) *
                      static_cast<double>(places.size());
  int rungs = 1;
  while (rungs < most_dense_rungs &&
         count_close_pairs(places, std::ldexp(tuning.split_radius, 1 - rungs)) > most)
    ++rungs;
  return rungs;
}

/// Takes note of the last interval's work, and returns the step to go on with or to try.
int search_step(State& state) {
  Tuning& tuning = state.tuning;
  StepSearch& search = tuning.search;
  if (state.work.top == 0) return tuning.exponent;
  const bool is_sudden = is_urgent(state);
  ++search.intervals;
  search.load = std::lerp(search.load, state.work.extra / state.work.top,
                          is_sudden ? 1 : 1 / std::min<double>(search.intervals, trial_intervals));
  const double cost = std::ldexp(1 + search.load, -tuning.exponent);
  const bool has_failed =
      search.direction > 0 && search.former_cost > 0 && cost > 2 * search.former_cost;
  // Steps that are dear and uneven are best left short, if the radius shrinks with them.
  const bool is_overloaded = search.load > overload && tuning.freedom.of_radius;
  const int patience = is_overloaded ? std::min(search.patience, trial_intervals) : search.patience;
  if (search.intervals < patience && !is_sudden && !has_failed) return tuning.exponent;

  const double former = std::exchange(search.former_cost, 0);
  if (former > 0 && cost > former && !(is_overloaded && search.direction < 0)) {
    search = {search.load, 0, resting_intervals, -search.direction};
    return tuning.exponent + search.direction;
  }
  const int relief = tuning.cluster_exponent - tuning.exponent;
  const bool may_halve = search.load > heavy_load && relief < most_relief;
  if (!may_halve && relief <= 0) return tuning.exponent;
  const bool doubles = !may_halve || (search.direction > 0 && relief > 0 && !is_overloaded);
  search = {search.load, 0, trial_intervals, doubles ? 1 : -1, cost};
  return tuning.exponent + search.direction;
}

Precision precision_for(const State& state) {
  const Tuning& tuning = state.tuning;
  if (state.stars.size() < fewest_for_floats) return Precision::fp64;
  const auto is_rough = [&](double variance, bool was_rough) {
    return std::sqrt(variance) > (was_rough ? 0.3 : 1) * largest_rounding;
  };
  const Rounding& rounding = state.errors.rounding;
  if (is_rough(rounding.of_pulls, tuning.precision == Precision::fp64)) return Precision::fp64;
  return is_rough(rounding.of_positions, tuning.precision != Precision::fp32) ? Precision::mixed
                                                                              : Precision::fp32;
}

bool suits_field(const Particles& stars, const Gravity& gravity, const FieldClock& clock,
                 const Field& field, double dt, double tolerance, double energy_scale) {
  const int steps = stars.size() > handful ? steps_per_interval : 1;
  return changing_steps * refinement_for(tolerance) * std::abs(dt) <=
             gravity.history.shortest_time() &&
         field_allows(stars, field, dt, steps, tolerance, energy_scale) &&
         follows_passages(
             stars, gravity, clock,
             {dt, steps, passing_steps * refinement_for(tolerance), tolerance * energy_scale});
}

}  // namespace

bool is_urgent(const State& state) {
  return state.tuning.freedom.of_step &&
         state.work.extra > urgent_load * (1 + state.tuning.search.load) * state.work.top;
}

double default_tolerance(const Particles& stars) {
  if (stars.size() > handful) return cluster_tolerance;
  // A few stars are a small cluster if one pair turns so often while the whole is crossed that its
  // orbits must be averaged.
  const auto [shortest, typical] = orbit_times(stars, 1);
  return stars.size() >= 5 && typical > 1e4 * shortest ? cluster_tolerance : handful_tolerance;
}

bool holds_everything(const Tuning& tuning, std::size_t stars) {
  return stars <= 4 * handful && tuning.split_radius > 100 * tuning.length;
}

FirstRung first_rung(const Particles& stars, std::span<const double> potential,
                     const Diagnostics& diagnostics, const Gravity& gravity,
                     const Stepping& stepping) {
  const Conditions conditions = conditions_of(stars, potential, diagnostics, gravity);
  Tuning tuning{.freedom = stepping.freedom, .energy_scale = stepping.energy_scale};
  take_stock(conditions, stepping, tuning);
  FirstRung first{stepping.dt, stepping.split_radius};
  if (first.dt == 0) {
    double dt = natural_step(stars, conditions, tuning, stepping);
    if (stars.size() <= handful || conditions.bodies < 2) {
      // A lone multiple starts with a step of its own time scale, from which it then grows.
      double first_dt = 0x1p11 * orbit_times(stars, gravity.constant).shortest;
      // Separate binaries are bodies from the start, as the energy scale leaves their orbits out.
      for (const Binary& binary : diagnostics.binaries) {
        if (conditions.bodies < 2) break;
        const double gm = gravity.constant * (stars.mass[binary.first] + stars.mass[binary.second]);
        first_dt = std::max(first_dt, 8 * fast_orbit / mean_motion(gm, binary.semi_major_axis));
      }
      dt = std::min({dt, orbit_units(stars, stepping.henon).time() / 8, first_dt});
    }
    if (first.split_radius > 0) {
      dt = std::min(
          dt, first.split_radius / (steps_per_radius(stars, tuning, stepping) * tuning.speed));
    }
    first.dt = power_of_two_under(dt);
    const Field galaxy = terms_in(gravity.field, Role::galaxy);
    for (int k = 0; k < 40 && !suits_field(stars, gravity, {}, galaxy, first.dt,
                                           stepping.tolerance.value(), stepping.energy_scale);
         ++k) {
      first.dt /= 2;
    }
  }
  if (first.split_radius == 0) first.split_radius = radius_for(first.dt, stars, tuning, stepping);
  return first;
}

void retune(const Moment& now, const Field& field, const Stepping& stepping, State& state) {
  Tuning& tuning = state.tuning;
  const Particles& stars = state.stars;
  const double tolerance = stepping.tolerance.value();
  const double unit = std::abs(stepping.dt);
  const bool is_first = tuning.speed == 0;
  // One supernova changes everything for a few stars.
  if (is_first || now.is_census() || (stars.size() <= handful && !state.lives.empty())) {
    const Conditions conditions =
        conditions_of(stars, now.potential, now.diagnostics(), now.gravity);
    take_stock(conditions, stepping, tuning);
    double dt = natural_step(stars, conditions, tuning, stepping);
    if (!tuning.freedom.of_radius) {
      dt = std::min(
          dt, tuning.split_radius / (steps_per_radius(stars, tuning, stepping) * tuning.speed));
    }
    tuning.cluster_exponent = std::ilogb(1.001 * dt / unit);
    if (state.intervals > 0 && conditions.bodies >= 2 && conditions.bound_share >= 0.05) {
      const double first = stepping.energy_scale;
      tuning.energy_scale = std::clamp(2 * conditions.energy, least_energy_share * first, first);
    }
  }

  const int earlier = tuning.exponent;
  double steps =
      shortening_of(stars, tuning) *
      std::min(stars.size() > handful ? steps_per_interval : 1, stepping.longest_interval);
  // The processes do not wait longer for a long step that the user gave.
  if (!tuning.freedom.of_step)
    steps = std::clamp(std::ldexp(steps, tuning.cluster_exponent), 1.0, steps);
  if (tuning.freedom.of_step) {
    // An interval is short beside the time so far, so that a run does little beyond its end.
    const int longest = std::max(0, std::ilogb(std::max(state.time, 1.0) / (8 * steps)));
    const int shortest = std::ilogb(state.time + 1) - 40;  // The time must stay exact.
    const int cheapest = is_first || stars.size() <= handful ? earlier + 4 : search_step(state);
    int exponent = std::max(std::min({tuning.cluster_exponent, longest, cheapest}), shortest);
    while (exponent > shortest &&
           !suits_field(stars, now.gravity, state.clock, field, std::ldexp(stepping.dt, exponent),
                        tolerance, tuning.energy_scale)) {
      --exponent;
    }
    tuning.exponent = exponent;
  }
  state.work.top = state.work.extra = 0;
  const double dt = std::ldexp(unit, tuning.exponent);
  tuning.interval = std::ldexp(steps, tuning.exponent);
  if (tuning.freedom.of_radius) {
    // What has shortened the step is a part that is denser and faster than the whole.
    const int relief =
        tuning.freedom.of_step ? std::max(tuning.cluster_exponent - tuning.exponent, 0) : 0;
    tuning.split_radius =
        radius_for(dt * std::exp2(radius_per_relief * relief), stars, tuning, stepping);
  }
  tuning.dense_rungs = holds_everything(tuning, stars.size()) ? 1 : dense_rungs_for(state);

  if (tuning.freedom.of_precision) tuning.precision = precision_for(state);
}

}  // namespace kickdrift::ladder
