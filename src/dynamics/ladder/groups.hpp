// Which pairs a rung leaves whole, how wide the others are, and which rung takes the field.
#pragma once

#include "dynamics/ladder/plan.hpp"
#include "dynamics/ladder/rung.hpp"

namespace kickdrift::ladder {

/// Sets each body's width: how many times the rung's radius its own is. A pair's is the mean of its
/// two. Those that are heavy, fast or have lately made errors are wider, and so pay for their own
/// accuracy: the rough part of their force falls to rungs with shorter steps.
///
/// Speed counts only if they are `to_move`. The stars of binaries that are yet to be joined are so
/// fast that each would list much of the cluster.
void choose_widths(const Slots& bodies, const Plan& plan, bool to_move, std::span<Member> members);

/// How far a body must search for the pairs of the rungs from `rung` down.
double reach_of(double size, double width, int rung, const Plan& plan);

/// A group is a few bodies whose pulls on each other a rung leaves whole, because its kicks could
/// not follow them: they turn sharply round each other, or one disturbs the orbit of another.
class Grouping {
 public:
  /// Two bodies that turn sharply round each other must be kicked alike by all others, or the error
  /// is of first order. So they take the larger of their widths. Returns whether any has changed.
  bool share_widths(Rung& rung, const Slots& bodies, double dt);

  /// Chooses the groups for a step of `dt`, and sets the inner radii of the pairs.
  void choose(Rung& rung, const Slots& bodies, double dt, const Plan& plan);

  /// The first member of a member's group.
  std::uint32_t head_of(std::uint32_t member) const { return heads_[member]; }

  /// The pairs within groups, as they were chosen.
  std::span<const RowPair> whole_pairs() const { return whole_; }

 private:
  using Candidate = std::pair<double, std::uint32_t>;

  void join_candidates(const Rung& rung);
  void complete(Rung& rung);

  std::vector<std::uint32_t> heads_;
  std::vector<std::uint32_t> sizes_;  ///< By head.
  std::vector<Candidate> candidates_;
  std::vector<RowPair> whole_;
  std::vector<RowPair> grouped_;  ///< Heads and their members.
  Collector<Candidate> candidate_collector_;
  Collector<RowPair> pair_collector_;
};

/// Whether the static field's pull on a point changes too much in `dt`. `pull` is about as strong
/// as that pull or stronger, if it is known.
bool is_hurried(const Field& field, PhasePoint point, std::optional<Vec3> pull, double dt,
                double tolerance);

}  // namespace kickdrift::ladder
