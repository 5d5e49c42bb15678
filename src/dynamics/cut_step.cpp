#include "dynamics/cut_step.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/energy.hpp"

namespace kickdrift {

StepReport cut_step(Method& method, const Gravity& gravity, const State& now, double length,
                    double dt, bool may_stop) {
  double time = now.time * dt;
  const double end = (now.time + length) * dt;
  const std::vector<double> cuts = gravity.history.cuts(time, end);
  if (cuts.empty()) return method.step(length * dt, now, may_stop);

  State state = now;
  StepReport whole;
  const auto step_to = [&](double next) {
    if (next == time) return true;
    const StepReport part = method.step(next - time, state, may_stop);
    whole.effort += part.effort;
    whole.work += part.work;
    whole.errors += part.errors;
    whole.roughest.keep_worse(part.roughest);
    whole.flybys.insert(whole.flybys.end(), part.flybys.begin(), part.flybys.end());
    // The stars that have met are gone from the state that the next part would start from.
    state.collisions = whole.effort.collisions;
    const double reached = time + part.stopped_after.value_or(1) * (next - time);
    time = next;
    if (!may_stop || (!part.stopped_after && state.collisions.empty())) return true;
    whole.stopped_after = (reached / dt - now.time) / length;
    return false;
  };
  for (const double cut : cuts) {
    const bool goes_on = step_to(cut);
    if (!goes_on && whole.stopped_after < (cut / dt - now.time) / length) return whole;
    method.leave(state);
    State settled = state;
    method.settle(settled, /*exactly=*/false);
    FieldClock& clock = state.clock;
    const auto changing_energy = [&] {
      Field terms;
      gravity.history.add_terms(clock, terms);
      return external_energy(settled.stars, terms);
    };
    const double before = changing_energy();
    clock.time = cut;
    clock.era = dt > 0 ? cut : std::nextafter(cut, -HUGE_VAL);
    clock.work += changing_energy() - before;
    method.enter(state);
    if (!goes_on) return whole;
  }
  step_to(end);
  return whole;
}

}  // namespace kickdrift
