// The energy error of each body in each step, and what to do about it.
#pragma once

#include <cstdint>
#include <vector>

#include "core/disjoint_sets.hpp"
#include "core/held_bodies.hpp"
#include "core/step_errors.hpp"
#include "dynamics/effort.hpp"
#include "dynamics/ladder/plan.hpp"
#include "dynamics/ladder/slots.hpp"

namespace kickdrift::ladder {

inline constexpr std::uint32_t no_member = pinned_row;

/// The work of the kicks on a body, or on one star if its body is replaced.
struct Trace : KickWork {
  std::uint32_t member = 0;
  /// A tracer deflects nothing, so it is traced relative to this member, if it has a group.
  std::uint32_t partner = no_member;
  std::uint32_t slot = 0;
  bool is_of_body = true;
  double gm = 0;
};

/// Lets the star in `slot` go on from one member to another, with a trace of its own.
void hand_over(std::vector<Trace>& traces, std::uint32_t slot, double gm, std::uint32_t from,
               std::uint32_t to);

/// The residuals of all the rungs and solvers in one step of the top rung. Several threads may
/// add to slots of their own, and link any.
class Residuals {
 public:
  /// Before the first try of a step. Each try has a `reset`.
  void begin_step() { before_repeats_.clear(); }
  void reset(std::size_t slots);
  /// The same if only `some` of the slots are on the host.
  void reset(std::size_t slots, std::span<const std::uint32_t> some);
  std::span<const std::uint32_t> slots() const { return slots_; }
  /// Takes note of the others' after the step.
  void add_held(const HeldErrors& errors);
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

  /// A group's that is under this, times G, changes no width.
  static double calm_limit(const Plan& plan);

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
  void include(std::uint32_t slot);
  double share_of(std::uint32_t slot);

  std::vector<std::uint32_t> slots_;  ///< Those that count.
  double of_others_ = 0;
  std::vector<double> energy_;
  std::vector<double> tracer_energy_;
  DisjointSets groups_;
  double tolerated_ = 0;
  double total_ = 0;
  /// The slots that have been widened to take this step again, and how wide they were.
  std::vector<std::pair<std::uint32_t, std::uint8_t>> before_repeats_;
};

/// How many times a body's radius is doubled, for its entry in `State::widening`.
int doublings_of(std::uint8_t widening);

}  // namespace kickdrift::ladder
