#pragma once

#include "core/field.hpp"

namespace kickdrift {

/// The work of a changing field, from its power on the stars wherever forces are taken. Kicks sum
/// it with their own weights, so it has the order of the integrator.
class FieldWork {
 public:
  /// Notes the power and the origin's acceleration at a new sum of forces. Returns work to be
  /// booked.
  ///
  /// That is zero but after Chin's forward step. Its force gradient serves terms that depend on
  /// positions alone, and leaves the integral of V . F, for the origin's velocity V and a carried
  /// pull F, short by dt^3 (A . dF/dt - F . dA/dt) / 72.
  double note(const FieldPower& power, Vec3 origin_acceleration, double displacement) {
    power_ = power;
    origin_acceleration_ = origin_acceleration;
    if (displacement != 0) {
      displacement_ = displacement;
      return 0;
    }
    const double skew = dot(undisplaced_.acceleration, power.carried_pull) -
                        dot(undisplaced_.pull, origin_acceleration);
    const double missed = displacement_ / 3 * (undisplaced_.skew + skew);
    undisplaced_ = {origin_acceleration, power.carried_pull, skew};
    displacement_ = 0;
    return missed;
  }

  double power(Vec3 origin_velocity) const { return power_.at(origin_velocity); }

  /// `origin_velocity` is that before the kick.
  double of_kick(double dt, Vec3 origin_velocity) const {
    return dt * power(origin_velocity + dt / 2 * origin_acceleration_);
  }

 private:
  struct Undisplaced {
    Vec3 acceleration;
    Vec3 pull;
    double skew = 0;
  };

  FieldPower power_;
  Vec3 origin_acceleration_;
  Undisplaced undisplaced_;
  double displacement_ = 0;
};

}  // namespace kickdrift
