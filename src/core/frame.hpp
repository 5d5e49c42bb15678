#pragma once

#include <span>

#include "core/field_work.hpp"
#include "core/gravity.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

/// Where the frame's origin is when forces are taken, and how the field accelerates it.
struct FallingFrame {
  Vec3 position;
  Vec3 acceleration;

  /// The field's pull on a star at `offset`, as this frame sees it.
  template <class Terms>
  KD_HOST_DEVICE Vec3 tide(const Terms& field, Vec3 offset) const {
    return field_acceleration(field, position, offset) - acceleration;
  }
};

/// The external field at one instant, as the frame sees it.
struct FieldView {
  const Field& field;
  FallingFrame frame;
  bool changes = false;  ///< Then its power is wanted too.
};

/// Stars move relative to an origin that falls freely in the external field, under the same kicks
/// and drifts, so a cluster far from the galactic centre keeps all its digits.
class Frame {
 public:
  Frame() = default;
  Frame(const PhasePoint& start, const FieldClock& now) : origin(start), clock(now) {}

  void kick(double dt) {
    clock.work += work_.of_kick(dt, origin.velocity);
    origin.velocity += dt * acceleration;
  }

  void drift(double dt) {
    origin.position += dt * origin.velocity;
    clock.time += dt;
  }

  /// Takes the origin's acceleration at x + displacement a. `pull(view)` must take the stars', and
  /// return the power of a changing field on all of them.
  template <class Pull>
  void update_forces(const Gravity& gravity, double displacement, const Pull& pull) {
    const Vec3 position = origin.position + displacement * acceleration;
    const bool changes = !gravity.history.empty();
    const Field present = changes ? gravity.field_at(clock) : Field{};
    const Field& field = changes ? present : gravity.field;
    acceleration = field_acceleration(field, position);
    const FieldPower power = pull(FieldView{field, {position, acceleration}, changes});
    if (changes) clock.work += work_.note(power, acceleration, displacement);
  }

  double field_power() const { return work_.power(origin.velocity); }

  PhasePoint origin;
  Vec3 acceleration;
  FieldClock clock;

 private:
  FieldWork work_;
};

/// Of a changing field on some masses, from that on a unit mass at each.
inline FieldPower total_power(std::span<const double> mass, std::span<const FieldPower> each) {
  FieldPower power;
  for (std::size_t i = 0; i < each.size(); ++i) {
    power.rate += mass[i] * each[i].rate;
    power.carried_pull += mass[i] * each[i].carried_pull;
  }
  return power;
}

}  // namespace kickdrift
