#include "dynamics/fixed/fixed_step.hpp"

#include <algorithm>
#include <cmath>

#include "dynamics/fixed/scheduler.hpp"
#include "dynamics/ladder/conditions.hpp"

namespace kickdrift {
namespace {

/// In steps. Times are counted from an interval's end, and must stay exact.
constexpr double longest_exact_interval = 0x1p40;

class FixedStep final : public Method {
 public:
  FixedStep(Backend& backend, const Recipe& recipe, const Stepping& stepping)
      : backend_(backend), scheduler_(backend, recipe), stepping_(stepping) {}

  State first_state(Particles stars) override {
    stars.position_low.clear();  // One step for all cannot follow a pair that needs them.
    return {.stars = std::move(stars), .tuning = {.freedom = stepping_.freedom}};
  }

  void retune(const Moment& now, State& state) const override {
    Tuning& tuning = state.tuning;
    if (tuning.freedom.of_step) tuning.exponent = exponent_for_kicked_stars(now);
    const double steps =
        std::clamp(std::round(stepping_.henon.time() / 8 / std::abs(stepping_.dt)), 1.0,
                   std::min(stepping_.longest_interval, longest_exact_interval));
    tuning.interval = std::ldexp(steps, tuning.exponent);
  }

  void enter(const State& state) override {
    backend_.load(state.stars);
    backend_.set_clock(state.clock);
    scheduler_.forget_forces();
  }

  StepReport step(double dt, const State& /*now*/, bool /*may_stop*/) override {
    scheduler_.step(dt);
    return {};
  }

  void leave(State& state) override {
    backend_.download(state.stars);
    state.clock = backend_.frame().clock;
  }

  std::vector<double> potentials(const State& /*state*/) override { return backend_.potentials(); }

  Balance balance(const State& state) override {
    const Gravity& gravity = backend_.gravity();
    Balance found{backend_.potentials()};
    found.energy = total_energy(state.stars, found.potential, gravity.field_at(state.clock));
    return found;
  }

 private:
  /// The default step lets a star of the cluster's own speed cross the softening length in four. A
  /// remnant may be a hundred times faster, until it is far from the others.
  int exponent_for_kicked_stars(const Moment& now) const {
    constexpr int most_halvings = 12;
    const Particles& stars = now.state.stars;
    const double softening = now.gravity.softening;
    if (now.state.lives.empty() || softening == 0) return 0;
    const PhasePoint middle = ladder::middle_of(stars.position, stars.velocity);
    double longest = std::abs(stepping_.dt);
    for (std::size_t row = 0; row < stars.size(); ++row) {
      if (!stellar::is_compact(now.state.lives[row].type)) continue;
      const double beyond =
          norm(stars.position[row] - middle.position) - 3 * stepping_.henon.length;
      const double way = std::max(softening / 2, beyond / 16);
      longest = std::min(longest, way / norm(stars.velocity[row] - middle.velocity));
    }
    return std::max(std::ilogb(longest / std::abs(stepping_.dt)), -most_halvings);
  }

  Backend& backend_;
  Scheduler scheduler_;
  Stepping stepping_;
};

}  // namespace

std::unique_ptr<Method> make_fixed_step(Backend& backend, const Recipe& recipe,
                                        const Stepping& stepping) {
  return std::make_unique<FixedStep>(backend, recipe, stepping);
}

}  // namespace kickdrift
