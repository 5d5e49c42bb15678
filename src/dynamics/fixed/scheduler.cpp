#include "dynamics/fixed/scheduler.hpp"

#include "dynamics/fixed/runge_kutta.hpp"

namespace kickdrift {

void Scheduler::step(double dt) {
  if (recipe_.operations.empty()) return runge_kutta_step(backend_, dt);
  take_step(recipe_, dt, *this);
}

void Scheduler::update_forces(double displacement) {
  if (displacement != 0 || !forces_are_current_) backend_.update_forces(displacement);
  forces_are_current_ = displacement == 0;
}

void Scheduler::drift(double dt) {
  backend_.drift(dt);
  forces_are_current_ = false;
}

}  // namespace kickdrift
