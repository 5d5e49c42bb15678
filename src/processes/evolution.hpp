#pragma once

#include <optional>

#include "processes/bodies.hpp"
#include "processes/planning.hpp"

namespace kickdrift {

/// Takes all the stars along their legs, and their orbits with them: first by all that is slow
/// beside those orbits, and then by supernovae, which are sudden.
class Evolution {
 public:
  /// Without a `moment` the stars are not being integrated, and nothing is logged. Bound neighbours
  /// with a period under `longest_period` count as binaries.
  Evolution(const stellar::Population& population, const State& state, const Moment* moment,
            double longest_period);

  /// For the orbits as they are by now.
  void plan(const Foresight& foresight);

  /// Once only. Each star gets to `time`, or to the end of a leg that is final.
  void advance(double time);

  Changes changes() &&;

 private:
  /// What becomes of a star.
  struct Step {
    double slow_mass = 0;  ///< Before it explodes.
    double mass = 0;
    Vec3 kick;
    const Orbit* binary = nullptr;
    bool has_ended = false;
    bool goes_on = false;  ///< Whether its new leg starts with the transfer that was under way.
  };

  struct Engulfment {
    double time = 0;
    Orbit orbit;
  };

  stellar::Member member(std::uint32_t row);
  KeplerOrbit kicked(const Orbit& binary) const;
  double slow_mass_at(std::uint32_t row, double time) const;

  void live(std::uint32_t row, double time);
  void move_orbits(Body& body, std::vector<Engulfment>& engulfments);
  std::optional<double> time_of_engulfment(const Orbit& orbit) const;
  void follow_leg(Orbit& binary) const;
  void radiate(Orbit& binary);
  void close_episode(std::uint32_t row);
  void pass_marks(std::uint32_t row);
  void end_leg(std::array<std::uint32_t, 2> rows);

  const stellar::Population& population_;
  const Particles& stars_;
  const Moment* moment_;
  std::optional<Disturbances> disturbances_;
  std::span<const Life> old_;
  Forest before_;
  Forest after_;
  std::vector<Life> lives_;
  std::vector<Step> steps_;
  std::vector<PhasePoint> shifts_;
  Changes changes_{.account = &EnergyBudget::stellar_evolution};
};

}  // namespace kickdrift
