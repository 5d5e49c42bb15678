#pragma once

#include <array>
#include <vector>

#include "dynamics/few_body/member.hpp"
#include "dynamics/few_body/rules.hpp"

namespace kickdrift::few_body {

/// Follows a few stars and rings through any encounter under Newton's law.
///
/// It is the time-transformed leapfrog of Mikkola & Aarseth (2002): dt = ds / Omega, where Omega
/// sums (m_i + m_j) / r_ij, so that a massless star is regularised like any other. That leapfrog
/// keeps two bodies on their exact conic, and is extrapolated to zero step (Gragg 1965).
class RegularisedSolver {
 public:
  void start(const Rules& rules);

  /// Tries one step toward the time `left`, and returns the time gained: zero if the step failed,
  /// exactly `left` if it arrived, and sometimes more, which the next steps take back.
  double step(Members& members, double left);

  /// Whether no step, however short, succeeds: two stars are at one point.
  bool is_stuck() const { return failures_ > 200; }

  /// Pair forces computed since `start`.
  double work() const { return work_; }

 private:
  static constexpr int max_substeps = 8;

  /// Changes since the start of the step, which keep the rounding of positions out of tight pairs.
  /// They are the members' displacements, then their velocities, then e, j and the relative growth
  /// of each turning ring, and last the time.
  using Changes = std::vector<Vec3>;

  struct Link {
    std::uint32_t first;
    std::uint32_t second;
    double first_gm;
    double second_gm;
    Vec3 separation;  ///< At the start of the step.
    Vec3 pull;        ///< On the first member, per unit G m of the second, in the latest kick.
  };
  /// A ring that a tide or relativity changes.
  struct Turning {
    std::uint32_t member;
    orbits::Ring ring;
    double reduced_share;
    bool is_relativistic;
    /// Whether it changes so little in this step that its rates are those of its first shape.
    bool is_steady = false;
    OrbitShape steady_rate;  ///< By relativity,
    double steady_growth = 0;
    boost::container::small_vector<std::uint32_t, 4> links;  ///< Along which it feels a tide.
  };
  /// The squares of the distance and the speed that a member's errors are measured against.
  struct Yardstick {
    double distance2;
    double speed2;
  };

  void prepare(const Members& members);
  void list_rings(const Members& members, double left);
  void leapfrog(const Members& members, double length, int substeps, bool transformed,
                Changes& changes);
  double pull(const Changes& changes);
  void turn(const Member& member, const Turning& turning, double dt, Changes& changes, Vec3* own);
  void extrapolate(int substeps);
  bool converged() const;
  double apply(Members& members) const;

  Rules rules_;
  double ds_ = 0;
  int failures_ = 0;  ///< In a row.
  double work_ = 0;

  double tolerance_ = 0;  ///< Relative to the distance and the speed of the nearest member.
  double omega_ = 0;
  std::vector<Link> links_;
  std::vector<Turning> rings_;
  std::vector<Yardstick> yardsticks_;
  std::vector<Vec3> velocity_;  ///< At the start of the step.
  std::vector<Vec3> acceleration_;
  std::vector<Vec3> mean_velocity_;  ///< During the latest kick.
  std::size_t pinned_ = 0;           ///< The member that is, or else their number.
  std::array<Changes, max_substeps> table_;
};

}  // namespace kickdrift::few_body
