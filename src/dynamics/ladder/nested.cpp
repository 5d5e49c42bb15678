#include "dynamics/ladder/nested.hpp"

#include <fmt/core.h>

#include "analysis/averages.hpp"
#include "core/central_mass.hpp"
#include "core/same_stars.hpp"
#include "core/stopwatch.hpp"
#include "dynamics/ladder/conditions.hpp"
#include "dynamics/ladder/tuner.hpp"
#include "dynamics/ladder/view.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift::ladder {
namespace {

/// A step that is cut for a collision goes this share beyond it, so that it happens again.
constexpr double collision_slack = 1e-3;

}  // namespace

template <class Work>
void Nested::explain_impasse(const State& state, const Work& work) const {
  try {
    work();
  } catch (const Impasse& impasse) {
    const std::string stars = name_of(impasse.stars, state.stars);
    switch (impasse.cause) {
      case Impasse::Cause::too_fast:
        throw AccuracyError(fmt::format(
            "{} and their neighbours orbit too fast to follow: one step would never end. Combine "
            "or remove these stars, or set a looser run.tolerance",
            stars));
      case Impasse::Cause::coincident:
        throw AccuracyError(fmt::format(
            "{} are too close for double precision to follow. Combine or remove them", stars));
      case Impasse::Cause::at_centre:
        throw AccuracyError(fmt::format(
            "{} passes too near the centre of the field to be followed. Remove it, or give the "
            "field a core",
            stars));
    }
  }
}

State Nested::first_state(Particles stars) {
  stars.position_low.resize(stars.size());
  const Tuning tuning{.freedom = stepping_.freedom,
                      .split_radius = stepping_.split_radius,
                      .precision = backend_.gravity().precision,
                      .energy_scale = stepping_.energy_scale};
  return {.stars = std::move(stars), .tuning = tuning};
}

void Nested::retune(const Moment& now, State& state) const {
  if (state.tuning.speed == 0)
    state.tuning.pins_point_mass = central_gm(now.gravity, state.stars.origin) > 0;
  Field field = terms_in(now.gravity.field, Role::galaxy);
  if (state.tuning.pins_point_mass) std::erase_if(field, is_point_mass);
  ladder::retune(now, field, stepping_, state);
}

bool Nested::must_retune(const State& now) const {
  return now.tuning.halvings == 0 && is_urgent(now);
}

void Nested::regroup(State& state) {
  enter(state);
  explain_impasse(state, [&] { ladder_.regroup(state.stars.position_low); });
  leave(state);
  book(ladder_.effort, plan_.gravity.constant, state);
}

void Nested::enter(const State& state) {
  const Tuning& tuning = state.tuning;
  const double constant = backend_.gravity().constant;
  close_range_ = {state.lives, stepping_.close_physics};
  const auto massive = static_cast<double>(std::max<std::size_t>(count_massive(state.stars), 1));
  plan_ = {.radius = holds_everything(tuning, state.stars.size()) ? HUGE_VAL : tuning.split_radius,
           .dense_rungs = tuning.dense_rungs,
           .sum_cost = tuning.freedom.on_gpu ? thresholds::gpu_sum_cost : 1,
           .rules = {stepping_.tolerance.value(), constant * tuning.energy_scale,
                     std::ldexp(std::abs(stepping_.dt), tuning.exponent), &close_range_,
                     thresholds::typical_tide * std::pow(tuning.speed / tuning.length, 2),
                     tuning.halvings},
           .length = tuning.length,
           .typical_gm = constant * tuning.mass / massive,
           .gravity = backend_.gravity()};
  plan_.gravity.field = steady_terms(plan_.gravity.field);
  pinned_gm_ = 0;
  if (tuning.pins_point_mass) {
    for (const FieldTerm& term : plan_.gravity.field) {
      if (is_point_mass(term)) pinned_gm_ += std::get<Plummer>(term.shape).gm;
    }
    std::erase_if(plan_.gravity.field, is_point_mass);
  }
  // No shorter step would cure an error of rounding.
  Precision precision = tuning.precision;
  if (tuning.freedom.of_precision && tuning.halvings > 0) {
    precision =
        tuning.halvings == 1 && precision == Precision::fp32 ? Precision::mixed : Precision::fp64;
  }
  if (!sums_ || precision_ != precision) {
    sums_ = backend_.shell_sums(precision);
    held_ = backend_.held_bodies(precision);
  }
  precision_ = precision;
  plan_.rounding = plan_.rules.energy_scale * (precision == Precision::fp64
                                                   ? thresholds::least_residual
                                                   : thresholds::least_residual_of_floats);
  ladder_.bodies.load(state, constant, pinned_gm_);
  ladder_.frame = {state.stars.origin, state.clock};
  // With more dense rungs, most bodies have neighbours in a step of the top one.
  const bool holds = held_ && plan_.dense_rungs == 1 && std::isfinite(plan_.radius);
  if (holds)
    plan_.unsampled_radius =
        tuning.length * std::cbrt(thresholds::unsampled_neighbours / (4 * massive));
  ladder_.begin(*sums_, holds ? held_.get() : nullptr);
  bound_pairs_ = state.bound_pairs;
}

void Nested::leave(State& state) {
  state.bound_pairs = bound_pairs_;
  ladder_.complete(state.bound_pairs);
  ladder_.bodies.store(state);
  state.stars.origin = ladder_.frame.origin;
  state.clock = ladder_.frame.clock;
}

StepReport Nested::step(double dt, const State& now, bool may_stop) {
  plan_.least_flyby = now.notes.least_velocity_change;
  std::vector<std::uint8_t>& first_widening = ladder_.save();
  const double start = ladder_.frame.clock.time;
  StepReport report;
  const auto work = [&] { return ladder_.effort.work + ladder_.top_work + ladder_.rung_work; };
  // A shorter step makes the groups of a crowd smaller, but is no help to one hard multiple.
  const auto load = [&] {
    return ladder_.top_work + ladder_.rung_work + std::min(ladder_.effort.work, ladder_.rung_work);
  };
  const auto take = [&](double share) {
    explain_impasse(now, [&] { ladder_.step(share * dt); });
    return ladder_.residuals.judge(plan_, now.errors.residual);
  };
  const auto take_again = [&](double share) {
    report.work += {work(), work(), 0, load()};
    if (!ladder_.effort.collisions.empty()) close_range_ = {now.lives, stepping_.close_physics};
    ladder_.rewind();
    return take(share);
  };

  double excess = take(1);
  const double dearest = thresholds::dearest_repeat * work();
  for (int repeats = 0; repeats < thresholds::most_repeats && excess > 1 && work() <= dearest &&
                        ladder_.residuals.widen_guilty(first_widening);
       ++repeats) {
    excess = take_again(1);
  }
  if (const std::vector<Collision>& collisions = ladder_.effort.collisions;
      may_stop && !collisions.empty()) {
    const Collision first = std::ranges::min(collisions, {}, &Collision::time);
    const double share = std::max((1 + collision_slack) * (first.time - start) / dt, 1e-9);
    if (share < 1 - collision_slack) {
      take_again(share);
      report.stopped_after = share;
    }
    // A chaotic encounter may go another way in the shorter step. To take that way would favour
    // those without a collision.
    if (std::ranges::find(collisions, first.other_row, &Collision::other_row) == collisions.end()) {
      take_again(1);
      report.stopped_after.reset();
    }
  }
  if (stepping_.times != nullptr)
    stepping_.times->memory_bytes = sums_->memory_bytes() + (held_ ? held_->memory_bytes() : 0);
  report.errors = {ladder_.residuals.total(), ladder_.held_rounding};
  report.roughest = ladder_.residuals.roughest();
  ladder_.residuals.adapt(ladder_.bodies.widening);
  const double needed = std::ldexp(ladder_.top_work, -plan_.rules.halvings);
  report.work += {ladder_.top_work + ladder_.rung_work, 0, needed, load() - needed};
  report.effort = std::move(ladder_.effort);
  neighbours_.note(ladder_.neighbours(), plan_, {ladder_.frame.clock.time, dt, ladder_.middle()},
                   ladder_.bodies, bound_pairs_, report);
  report.effort += ladder_.end_step();
  return report;
}

void Nested::settle(State& state, bool exactly) {
  book(bring_up_to_date(state, plan_), plan_.gravity.constant, state);
  if (exactly)
    state.restored_energy += fit_to_tides(state, plan_, pinned_gm_) / plan_.gravity.constant;
  unfold_all(state, plan_);
}

std::vector<double> Nested::sum_potentials(const Particles& points, bool may_be_rough) {
  require_same_stars(backend_.team(), points);
  const Stopwatch stopwatch;
  backend_.load(points);
  std::vector<double> potential =
      may_be_rough ? backend_.rough_potentials() : backend_.potentials();
  if (stepping_.times != nullptr) stepping_.times->sums += stopwatch.seconds();
  return potential;
}

Balance Nested::balance(const State& state) {
  const Points points = points_of(state, plan_, pinned_gm_);
  const bool may_be_rough = stepping_.tolerance >= thresholds::least_for_rough_potentials &&
                            state.stars.size() >= thresholds::fewest_for_rough_potentials &&
                            state.tuning.precision != Precision::fp64;
  std::vector<double> potential = sum_potentials(points.bodies, may_be_rough);
  // Two stars that a process has just parted may hold far more energy than the cluster.
  const auto deepest = [&] {
    double most = 0;
    for (std::size_t k = 0; k < potential.size(); ++k)
      most = std::max(most, -points.bodies.mass[k] * potential[k]);
    return most;
  };
  const double tolerated = stepping_.tolerance.value() * state.tuning.energy_scale;
  if (may_be_rough && 0x1p-23 * deepest() > thresholds::largest_rounding * tolerated)
    potential = sum_potentials(points.bodies, /*may_be_rough=*/false);
  refine_potentials(points.bodies, backend_.gravity(), potential);
  return balance_of(state, points, potential, plan_, pinned_gm_);
}

std::vector<double> Nested::potentials(const State& state) {
  std::vector<double> potential = sum_potentials(state.stars, /*may_be_rough=*/false);
  if (state.forest.empty()) {
    refine_potentials(state.stars, backend_.gravity(), potential);
  } else {
    refine_potentials(state.stars, pairs_within(state.forest), backend_.gravity(), potential);
  }
  return potential;
}

}  // namespace kickdrift::ladder
