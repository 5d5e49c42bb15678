#pragma once

#include <memory>

#include "core/backend.hpp"
#include "dynamics/ladder/ladder.hpp"
#include "dynamics/ladder/neighbours.hpp"
#include "dynamics/method.hpp"

namespace kickdrift::ladder {

/// The method for stars with no softening, which docs/encounters.md describes. It takes steps of
/// the Ladder, and takes one again if a group's residual was too large or two stars have met.
class Nested final : public Method {
 public:
  /// The back end's gravity has the first precision.
  Nested(Backend& backend, const Stepping& stepping)
      : backend_(backend), stepping_(stepping), ladder_(plan_, backend.team(), stepping.times) {}

  State first_state(Particles stars) override;
  void retune(const Moment& now, State& state) const override;
  bool must_retune(const State& now) const override;
  void regroup(State& state) override;
  void enter(const State& state) override;
  StepReport step(double dt, const State& now, bool may_stop) override;
  void leave(State& state) override;
  void settle(State& state, bool exactly) override;
  Balance balance(const State& state) override;
  std::vector<double> potentials(const State& state) override;

 private:
  template <class Work>
  void explain_impasse(const State& state, const Work& work) const;
  std::vector<double> sum_potentials(const Particles& points, bool may_be_rough);

  Backend& backend_;
  Stepping stepping_;
  std::unique_ptr<ShellSums> sums_;
  std::unique_ptr<HeldBodies> held_;
  Precision precision_ = Precision::fp64;  ///< Of those.

  Plan plan_;
  orbits::CloseRange close_range_;
  double pinned_gm_ = 0;
  Ladder ladder_;
  Neighbours neighbours_;
  std::vector<RowPair> bound_pairs_;
};

}  // namespace kickdrift::ladder
