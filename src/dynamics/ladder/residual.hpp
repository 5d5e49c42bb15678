// The energy error of each body in each step, and what to do about it.
#pragma once

#include <cstdint>
#include <vector>

#include "core/disjoint_sets.hpp"
#include "dynamics/effort.hpp"
#include "dynamics/ladder/plan.hpp"
#include "dynamics/ladder/slots.hpp"

namespace kickdrift::ladder {

inline constexpr std::uint32_t no_member = pinned_row;

/// What the three kicks of one rung's step do to a body, or to one star if its body is replaced.
///
/// They give it the energy of their forces times its velocities at those instants. The rung's
/// potential falls by the integral of the force along any path between its places. The residual is
/// the difference. It is of fifth order in the step on a smooth path, and large on one that bends
/// or goes round between the kicks. Two bodies that deflect each other have opposite first-order
/// terms, so it is judged by groups.
struct Trace {
  std::uint32_t member = 0;
  /// A tracer deflects nothing, so it is traced relative to this member, if it has a group.
  std::uint32_t partner = no_member;
  std::uint32_t slot = 0;
  bool is_of_body = true;
  double gm = 0;

  /// `velocity` is the mean of those before and after the kick.
  ///
  /// The path is the parabola through the three places. With the pulls F and the ways d and e
  /// between them, the integral along it is
  ///
  ///     (F0 + F2) (d + e) / 2 + 2/3 [(F1 - F0) e - (F2 - F1) d]
  ///       = 4/9 (F0 + 2 F1) d + [(4 F1 - F0) / 6 + F2 / 2] (e - d / 3).
  ///
  /// In the second form, one place and one pull are all that must be kept between kicks.
  void note(int kick, double dt, Vec3 position, Vec3 velocity, Vec3 pull) {
    const Vec3 way = position - place_;
    if (kick == 0) {
      residual_ = 0;
      place_ = position;
      pull_ = pull;
    } else if (kick == 1) {
      residual_ -= 4.0 / 9 * dot(pull_ + 2 * pull, way);
      place_ = position + way / 3;
      pull_ = (4 * pull - pull_) / 6;
    } else {
      residual_ -= dot(pull_ + pull / 2, way);
    }
    residual_ += dt * dot(pull, velocity);
  }

  /// For each unit of mass, after the last kick.
  double residual() const { return residual_; }

 private:
  Vec3 place_;
  Vec3 pull_;
  double residual_ = 0;
};

/// Lets the star in `slot` go on from one member to another, with a trace of its own.
void hand_over(std::vector<Trace>& traces, std::uint32_t slot, double gm, std::uint32_t from,
               std::uint32_t to);

/// The residuals of all the rungs and solvers in one step of the top rung. Several threads may
/// add to slots of their own, and link any.
class Residuals {
 public:
  void reset(std::size_t slots);
  /// Times G.
  void add(std::uint32_t slot, double energy) { energy_[slot] += energy; }
  double of(std::uint32_t slot) const { return energy_[slot]; }
  void add_tracer(std::uint32_t slot, double energy) { tracer_energy_[slot] += energy; }
  /// Two bodies that have been in one group share their blame.
  void link(std::uint32_t slot, std::uint32_t other) { groups_.join(slot, other); }

  /// Packs or unpacks all that is known of a slot.
  template <class Parcel>
  void carry(Parcel& parcel, std::uint32_t slot) {
    std::uint32_t head = Parcel::unpacks ? slot : groups_.find(slot);
    parcel.carry(energy_[slot], tracer_energy_[slot], head);
    if (head != slot) link(slot, head);
  }

  /// Adds them up by groups, and returns the step's error over what it may be, after the `earlier`
  /// ones of its interval. Those and the `total` are in tolerances.
  double judge(const Plan& plan, double earlier);
  double total() const { return total_; }

  /// Widens the groups that have made too large an error, for the step to be taken again. False if
  /// there are none, or they can be no wider.
  bool widen_guilty(std::vector<std::uint8_t>& widening);

  /// After a step that stands: widens those that came near to that, and narrows the calm ones.
  void adapt(std::vector<std::uint8_t>& widening);

  /// The head and another slot of the group with the largest.
  NamedPair roughest();

 private:
  double share_of(std::uint32_t slot);

  std::vector<double> energy_;
  std::vector<double> tracer_energy_;
  DisjointSets groups_;
  double tolerated_ = 0;
  double total_ = 0;
};

/// How many times a body's radius is doubled, for its entry in `State::widening`.
int doublings_of(std::uint8_t widening);

}  // namespace kickdrift::ladder
