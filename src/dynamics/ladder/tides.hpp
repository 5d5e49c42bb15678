// The tides of the bodies outside its group, and of the field, on a body that has orbits.
#pragma once

#include <mutex>

#include "core/frame.hpp"
#include "dynamics/few_body/encounter.hpp"
#include "dynamics/ladder/plan.hpp"
#include "dynamics/ladder/slots.hpp"

namespace kickdrift::ladder {

class Tides final : public few_body::Surroundings {
 public:
  /// All three must outlive it.
  Tides(const Slots& bodies, const Frame& frame, const Plan& plan);

  double field_tide(Vec3 position, double time) const override;
  double tidal_energy(const Body& body, double time, const orbits::Rows& group) const override;

  /// Of the field, and of the bodies beyond `nearest` that are not among the `others`.
  orbits::Tide at(Vec3 position, double time, double nearest, const orbits::Rows& others) const;

 private:
  Vec3 origin_at(double time) const;
  /// At the frame's time. Most groups never ask for it.
  const Field& field() const;

  const Slots& bodies_;
  const Frame& frame_;
  const Plan& plan_;
  mutable std::once_flag has_field_;
  mutable Field field_;
};

/// G times the energy of a body's stars among `others` and in the field, beyond that of a point.
double energy_in_tide(const Body& body, std::span<const Point> others, Vec3 origin,
                      const Field& field);

/// Whether the energy of the tide on a body may be enough to matter.
bool has_tidal_energy(const Body& body, const Plan& plan);

/// Lets the body in `slot` and one that passes it at `offset` act on each other for the `duration`
/// round `time`, beyond what points would. The body's energy makes up for the work that this does.
void pass_by(Slots& bodies, std::uint32_t slot, std::uint32_t other, Vec3 offset, double time,
             double duration, const Plan& plan, Effort& effort);

/// Whether it is time to turn a body by the tide of all that is too far for `pass_by`.
bool is_far_tide_due(const Slots& bodies, std::uint32_t slot, double time, const Plan& plan);

/// Takes `tide` for that of all the time since it was last sampled.
void turn_by_far_tide(Body& body, const orbits::Tide& tide, double time, const Plan& plan,
                      Effort& effort);

}  // namespace kickdrift::ladder
