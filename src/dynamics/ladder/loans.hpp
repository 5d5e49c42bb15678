#pragma once

#include <mutex>

#include "core/held_bodies.hpp"
#include "dynamics/ladder/plan.hpp"
#include "dynamics/ladder/point_masses.hpp"
#include "dynamics/ladder/rung.hpp"

namespace kickdrift::ladder {

/// The host's side of `HeldBodies`. In each step the top rung has only the bodies that the back end
/// lends it. The slots of the others keep their masses and orbits, but their motion is stale until
/// it is `fetch`ed.
class Loans {
 public:
  /// Both must outlive it.
  Loans(Slots& bodies, const Plan& plan) : bodies_(bodies), plan_(plan) {}

  /// The slots are whole. If `held` is null, the host keeps them all.
  void begin(HeldBodies* held);
  bool is_active() const { return held_ != nullptr; }

  /// Whether the back end is yet to get the slots, which `load` gives it.
  bool needs_load() const { return !is_loaded_; }
  void load();

  /// Makes the `top` rung of a step, with the `pulls` on its members from the last sum.
  void borrow(const Frame& frame, double dt, Rung& top, std::vector<Vec3>& pulls);
  /// Of all the stars of those members.
  std::span<const std::uint32_t> lent_slots() const { return lent_slots_; }
  std::size_t body_count() const { return listed_.size(); }
  Vec3 middle() const { return loan_.middle; }

  /// What the held bodies are to do before the next sum.
  Moves moves;

  /// After bodies have been joined or parted within the step.
  void relist();
  FieldPower sum(const FieldView& field, std::span<const Member> members, std::span<Vec3> pulls,
                 const Closing* closing);
  HeldBodies& held() { return *held_; }

  /// Appends the held bodies, as they are at `time` if they go straight on. Any thread may call it.
  void add_held(double time, PointMasses& others);

  /// Ends a step that stands.
  void give_back(std::span<const Member> members);
  /// Takes all the bodies back, to be loaded again.
  void call_off();
  /// Takes the slots back to the start of the step.
  void rewind();

  /// Between two steps: brings the motion in all the slots up to date,
  void fetch();
  /// and adds the bound pairs that the back end has taken through the last one.
  void add_bound_pairs(std::vector<RowPair>& pairs) const;

 private:
  struct Saved {
    Body body;
    Vec3 jerk;
  };

  void list_slots();
  HeldBody held_form(std::uint32_t slot) const;
  HeldStep rules_of(const Frame& frame, double dt) const;
  void list_pairs(Rung& top);
  bool is_lent(std::uint32_t slot) const { return places_[slot] != no_member; }

  Slots& bodies_;
  const Plan& plan_;
  HeldBodies* held_ = nullptr;
  bool is_loaded_ = false;
  bool is_stale_ = false;  ///< Whether the held bodies have moved since they were last fetched.
  std::vector<std::uint32_t> listed_;  ///< The slots that hold bodies.

  // Of the present or the last step.
  double start_ = 0;
  Loan loan_;
  std::vector<std::uint32_t> lent_slots_;
  std::vector<std::uint32_t> places_;  ///< By slot: the member that it was lent as.
  std::vector<RowPair> held_pairs_;
  std::vector<Saved> saved_;
  bool had_jerks_ = false;

  std::mutex looking_;
  bool has_looked_ = false;  ///< Whether `fetched_` is of the start of this step.
  std::vector<HeldBody> fetched_;

  std::vector<HeldBody> sent_;
  std::vector<LentProbe> probes_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> order_;
  std::vector<double> gm_;
};

}  // namespace kickdrift::ladder
