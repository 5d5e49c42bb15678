#include "check/nested_trial.hpp"

#include <algorithm>
#include <cmath>

#include "dynamics/ladder/nested.hpp"

namespace kickdrift {

double shell_error(Backend& backend, Particles stars, Precision precision, double duration) {
  const auto sums = backend.shell_sums(precision);
  sums->load(stars.mass, stars.position);
  for (std::size_t i = 0; i < stars.size(); ++i) stars.position[i] += duration * stars.velocity[i];
  std::vector<Vec3> found(stars.size());
  double worst = 0;
  for (const Shell& shell : trial_shells) {
    sums->sum(shell, nullptr, stars.position, found);
    for (std::size_t i = 0; i < found.size(); i += 1 + found.size() / 512) {
      Vec3 expected;
      for (std::size_t other = 0; other < stars.size(); ++other) {
        const Vec3 r = stars.position[other] - stars.position[i];
        expected += stars.mass[other] * shell.force_factor(norm_squared(r)) * r;
      }
      const double error = norm(found[i] - backend.gravity().constant * expected);
      if (std::isnan(error)) return error;
      worst = std::max(worst, error);
    }
  }
  return worst;
}

double tide_error(Backend& backend, const Particles& stars) {
  constexpr double nearest = 0.2;
  const std::span places = std::span(stars.position).last(5);
  const auto sums = backend.shell_sums(Precision::fp64);
  sums->load(stars.mass, stars.position);
  std::vector<DistantPull> found(places.size());
  sums->sum_tides(stars.position, places, nearest, found);
  double worst = 0;
  for (std::size_t k = 0; k < places.size(); ++k) {
    orbits::Tide tide;
    for (std::size_t i = 0; i < stars.size(); ++i) {
      const Vec3 offset = stars.position[i] - places[k];
      if (norm(offset) > nearest) tide.add(backend.gravity().constant * stars.mass[i], offset);
    }
    const double error = norm(found[k].pull - tide.pull) / norm(tide.pull) +
                         (norm(found[k].diagonal - tide.tensor.diagonal) +
                          norm(found[k].across - tide.tensor.across)) /
                             tide.size();
    if (std::isnan(error)) return error;
    worst = std::max(worst, error);
  }
  return worst;
}

Particles take_trial_steps(Backend& backend, Particles stars, int dense_rungs) {
  constexpr double dt = 1.0 / 128;
  ladder::Nested method(backend,
                        {.dt = dt, .split_radius = 0.2, .tolerance = 1e-6, .energy_scale = 0.25});
  State state = method.first_state(std::move(stars));
  state.tuning.dense_rungs = dense_rungs;
  state.tuning.length = state.tuning.mass = state.tuning.speed = 1;
  method.regroup(state);
  method.enter(state);
  for (int step = 0; step < trial_steps; ++step) method.step(dt, state, /*may_stop=*/false);
  method.leave(state);
  method.settle(state, /*exactly=*/true);
  return std::move(state.stars);
}

}  // namespace kickdrift
