#include "dynamics/fixed_stepper.hpp"

#include "core/flat.hpp"
#include "dynamics/scheduler.hpp"

namespace kickdrift {
namespace {

constexpr const char* layout = "fixed-step";

class FixedStepper final : public Stepper {
 public:
  FixedStepper(Backend& backend, Particles stars, const Integrator& integrator, double dt)
      : backend_(backend), scheduler_(backend, integrator), stars_(std::move(stars)), dt_(dt) {
    stars_.position_low.clear();  // One step for all cannot follow a pair that needs them.
  }

  std::optional<Sample> advance(const Timeline& /*timeline*/, const OutputTime& target,
                                std::uint64_t max_steps) override {
    for (; step_ < target.step && max_steps > 0; ++step_, --max_steps) scheduler_.step(dt_);
    if (step_ < target.step) return std::nullopt;
    if (target.fraction == 0) return sample();

    backend_.save();
    scheduler_.step(target.fraction * dt_);
    Sample between_steps = sample();
    backend_.restore();
    scheduler_.forget_forces();
    return between_steps;
  }

  double steps_taken() const override { return static_cast<double>(step_); }
  std::uint64_t earliest_step() const override { return step_; }

  std::optional<Particles> current_stars() override {
    backend_.download(stars_);
    return stars_;
  }

  /// Forces depend on the positions alone, so they need not be kept.
  RestartState restart_state() override {
    backend_.download(stars_);
    return {.layout = layout,
            .reals = {{"position", flatten(stars_.position)},
                      {"velocity", flatten(stars_.velocity)},
                      {"origin", flatten({stars_.origin.position, stars_.origin.velocity})}},
            .integers = {{"step", {step_}}}};
  }

  void resume(const RestartState& state) override {
    state.require_layout(layout, 1);
    stars_.position = unflatten(state.real_array("position", 3 * stars_.size()));
    stars_.velocity = unflatten(state.real_array("velocity", 3 * stars_.size()));
    const std::vector<Vec3> origin = unflatten(state.real_array("origin", 6));
    stars_.origin = {origin[0], origin[1]};
    step_ = state.integer_array("step", 1)[0];
    backend_.upload(stars_);
    scheduler_.forget_forces();
  }

 private:
  Sample sample() {
    backend_.download(stars_);
    return {stars_, backend_.potentials()};
  }

  Backend& backend_;
  Scheduler scheduler_;
  Particles stars_;
  double dt_;
  std::uint64_t step_ = 0;
};

}  // namespace

std::unique_ptr<Stepper> make_fixed_stepper(Backend& backend, const Particles& stars,
                                            const Integrator& integrator, double dt) {
  return std::make_unique<FixedStepper>(backend, stars, integrator, dt);
}

}  // namespace kickdrift
