// The tides of the bodies outside its group, and of the field, on a body that has orbits.
#pragma once

#include <mutex>

#include "core/frame.hpp"
#include "dynamics/few_body/encounter.hpp"
#include "dynamics/ladder/crowd.hpp"
#include "dynamics/ladder/loans.hpp"

namespace kickdrift::ladder {

class Tides final : public few_body::Surroundings {
 public:
  /// For the groups of a `crowd`. All must outlive it.
  Tides(const Crowd& crowd, const Slots& bodies, Loans& loans, const Frame& frame,
        const Plan& plan);

  double field_tide(Vec3 position, double time) const override;
  double tidal_energy(const Body& body, double time, const orbits::Rows& group) const override;

  void add_field(Vec3 position, double time, orbits::Tide& tide) const;

 private:
  Vec3 origin_at(double time) const;
  /// At the frame's time. Most groups never ask for it.
  const Field& field() const;

  const Crowd& crowd_;
  const Slots& bodies_;
  Loans& loans_;
  const Frame& frame_;
  const Plan& plan_;
  mutable std::once_flag has_field_;
  mutable Field field_;
};

/// Those of some masses from `first` up to `end`.
struct Others {
  const PointMasses& masses;
  std::size_t first;
  std::size_t end;
};

/// G times the energy of a body's stars among `others` and in the field, beyond that of a point.
double energy_in_tide(const Body& body, const Others& others, Vec3 origin, const Field& field);

/// Whether the energy of the tide on a body may be enough to matter.
bool has_tidal_energy(const Body& body, const Plan& plan);

/// An orbit's shape is brought up to date once tides have turned it by this angle.
double largest_turn(const Plan& plan);

/// Of the pericentre of a body's outermost orbit, by relativity.
double precession_rate(const Body& body, const Plan& plan);

/// For so long after it was sampled, the tide of distant bodies may be left to wait.
double far_tide_patience(const Slots& bodies, std::uint32_t slot, const Plan& plan);

/// Whether it is time to turn a body by the tide of all that is too far for a `Passage`.
bool is_far_tide_due(const Slots& bodies, std::uint32_t slot, double time, const Plan& plan);

/// Takes `tide` for that of all the time since it was last sampled.
void turn_by_far_tide(Body& body, const orbits::Tide& tide, double time, const Plan& plan,
                      Effort& effort);

}  // namespace kickdrift::ladder
