#pragma once

#include "core/backend.hpp"
#include "dynamics/fixed/recipes.hpp"

namespace kickdrift {

/// Walks a recipe on a back end, and never takes a force that it already has.
/// On a GPU a step only queues work.
class Scheduler {
 public:
  Scheduler(Backend& backend, const Recipe& recipe) : backend_(backend), recipe_(recipe) {}

  /// `dt` may be negative.
  void step(double dt);

  /// To be called when something else has moved the stars or replaced their accelerations.
  void forget_forces() { forces_are_current_ = false; }

  // For `take_step`.
  void update_forces(double displacement);
  void kick(double dt) { backend_.kick(dt); }
  void drift(double dt);

 private:
  Backend& backend_;
  const Recipe& recipe_;
  bool forces_are_current_ = false;
};

}  // namespace kickdrift
