#pragma once

#include "core/backend.hpp"
#include "dynamics/integrators.hpp"

namespace kickdrift {

/// Walks an integrator's recipe on a back end, and never takes a force that it already has.
/// On a GPU a step only queues work.
class Scheduler {
 public:
  Scheduler(Backend& backend, const Integrator& integrator)
      : backend_(backend), integrator_(integrator) {}

  /// `dt` may be negative.
  void step(double dt);

  /// To be called when something else has moved the stars or replaced their accelerations.
  void forget_forces() { forces_are_current_ = false; }

 private:
  Backend& backend_;
  const Integrator& integrator_;
  bool forces_are_current_ = false;
};

}  // namespace kickdrift
