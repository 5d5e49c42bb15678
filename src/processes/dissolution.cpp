#include <algorithm>
#include <cmath>

#include "processes/processes.hpp"

namespace kickdrift {
namespace {

/// The bound mass must stay low for this many Hénon time units at least.
constexpr double least_wait = 5;

/// An orbit that leads no farther out than this, over the present distance, gives no mass back.
constexpr double least_recovery = 1.1;

/// How long a cluster at `centre` takes to reach the next apocentre at which the tide is weaker, or
/// zero if the orbit has none. A few turns of a coarse leapfrog tell.
double time_to_apocentre(PhasePoint centre, const Field& field, double direction) {
  constexpr double steps_per_radian = 64;
  constexpr int most_steps = 1024;
  auto& [x, v] = centre;
  v = direction * v;
  const double far_enough = least_recovery * norm(x);
  double time = 0;
  Vec3 pull = field_acceleration(field, x);
  for (int step = 0; step < most_steps && norm(pull) > 0; ++step) {
    const bool was_rising = dot(x, v) > 0;
    const double dt = std::sqrt(norm(x) / norm(pull)) / steps_per_radian;
    v += dt / 2 * pull;
    x += dt * v;
    pull = field_acceleration(field, x);
    v += dt / 2 * pull;
    time += dt;
    if (was_rising && dot(x, v) <= 0 && norm(x) > far_enough) return time;
  }
  return 0;
}

class DissolutionStop final : public Process {
 public:
  DissolutionStop(double fraction, double initial_mass, double henon_time, RunUnits units)
      : fraction_(fraction), initial_mass_(initial_mass), henon_time_(henon_time), units_(units) {}

  Changes act(const Moment& now, Notes& notes) const override {
    if (!now.is_census()) return {};
    std::optional<Decline>& decline = notes.decline;
    if (now.diagnostics().bound_mass >= fraction_ * initial_mass_) {
      decline.reset();
    } else if (!decline || decline->fraction != fraction_) {
      decline = {fraction_, now.time(), now.time() + now.timeline.direction() * wait(now)};
    } else {
      decline->is_final = !now.timeline.precedes(now.time(), decline->until);
    }
    return {};
  }

  bool ends_run(const State& state) const override {
    const std::optional<Decline>& decline = state.notes.decline;
    return decline && decline->is_final && decline->fraction == fraction_;
  }

 private:
  /// On the user's clock.
  double wait(const Moment& now) const {
    const PhasePoint& origin = now.state.stars.origin;
    const PhasePoint& centre = now.diagnostics().centre;
    const double to_apocentre =
        time_to_apocentre({origin.position + centre.position, origin.velocity + centre.velocity},
                          terms_in(now.gravity.field, Role::galaxy), now.timeline.direction());
    return units_.to_clock(least_wait * henon_time_ + to_apocentre);
  }

  double fraction_;
  double initial_mass_;
  double henon_time_;
  RunUnits units_;
};

}  // namespace

std::unique_ptr<Process> make_dissolution_stop(double fraction, const HenonUnits& henon,
                                               RunUnits units) {
  return std::make_unique<DissolutionStop>(fraction, henon.mass, henon.time(), units);
}

}  // namespace kickdrift
