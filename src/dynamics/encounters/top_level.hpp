#pragma once

#include <vector>

#include "core/backend.hpp"
#include "dynamics/encounters/level.hpp"
#include "dynamics/encounters/nested.hpp"

namespace kickdrift::encounters {

/// All that later steps depend on.
struct Phase {
  Particles stars;
  std::vector<RowPair> pairs;  ///< Those that were close during the last step.
};

/// Steps the whole cluster. The back end sums the smooth force, finds the close pairs and moves the
/// lone stars; only the members of those pairs are brought to the host, as the top Level.
///
/// Between steps the back end holds every star's true position. For a star in a knot it holds the
/// knot's velocity, which is the one to search with.
class TopLevel {
 public:
  /// Of `stars` it keeps only what never changes. `times` may be null.
  TopLevel(Backend& backend, const Particles& stars, NestedTimes* times);

  /// The phase of stars that have taken no step yet.
  Phase first_phase(const Particles& stars, const Splitting& splitting);

  /// Going on from `phase()` through `enter` gives the same bits as going on without it.
  void enter(const Phase& phase, const Splitting& splitting);
  Phase phase();

  /// `dt` is the splitting's, or a part of it.
  void step(double dt);

  std::vector<double> potentials();

  /// Of the last step.
  const Effort& effort() const { return level_.effort(); }
  const Culprits& roughest_pair() const { return roughest_; }

  // The parts of `forward_step`.
  void kick(double dt);
  void drift(double duration);
  void update_forces(double lookahead);
  void apply_tides(double dt) { level_.apply_tides(dt); }

 private:
  void place(const Particles& stars);
  void list_members(std::vector<RowPair> close);
  void change_members(std::vector<RowPair> close);
  void prepare_search();

  Backend& backend_;
  Particles identities_;
  NestedTimes* times_;
  Splitting splitting_;

  std::vector<RowPair> close_;
  std::vector<std::uint32_t> rows_;  ///< Of the members, ascending.
  std::vector<Star> members_;
  std::vector<StarState> states_;  ///< The members, as the back end has them.
  std::vector<Pair> pairs_;        ///< `close_`, as indices into `members_`.
  Level level_;
  Culprits roughest_;

  Knots knots_;
  Radii radii_;
  std::vector<std::uint32_t> member_of_row_;
  std::vector<std::uint32_t> old_rows_;
  std::vector<Star> old_members_;
};

}  // namespace kickdrift::encounters
