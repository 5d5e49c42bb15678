// Which pairs a rung leaves whole, how wide the others are, and which rung takes the field.
#pragma once

#include "dynamics/ladder/plan.hpp"
#include "dynamics/ladder/rung.hpp"

namespace kickdrift::ladder {

void choose_widths(const Slots& bodies, const WidthRule& rule, PhasePoint middle,
                   std::span<Member> members);

/// A group is a few bodies whose pulls on each other a rung leaves whole, because its kicks could
/// not follow them: they turn sharply round each other, or one disturbs the orbit of another.
class Grouping {
 public:
  /// Two bodies that turn sharply round each other must be kicked alike by all others, or the error
  /// is of first order. So the narrower takes the width of the other, and its neighbours too.
  void share_widths(Rung& rung, const Slots& bodies, double dt);

  /// Chooses the groups for a step of `dt`, and sets the inner radii of the pairs.
  void choose(Rung& rung, const Slots& bodies, double dt, const Plan& plan);

  /// The first member of a member's group.
  std::uint32_t head_of(std::uint32_t member) const { return heads_[member]; }

  /// The pairs within groups, as they were chosen.
  std::span<const RowPair> whole_pairs() const { return whole_; }

 private:
  using Candidate = std::pair<double, std::uint32_t>;

  void share_neighbours(Rung& rung);
  void join_candidates(const Rung& rung);
  void complete(Rung& rung);

  std::vector<std::uint32_t> heads_;
  std::vector<std::uint32_t> sizes_;  ///< By head.
  std::vector<Candidate> candidates_;
  std::vector<RowPair> whole_;
  std::vector<RowPair> grouped_;  ///< Heads and their members.
  std::vector<RowPair> sharing_;  ///< The wider member first.
  std::vector<RowPair> offered_;  ///< The pairs that narrower members get from wider ones,
  std::vector<RowPair> listed_;   ///< and those that they have.
  std::vector<std::uint8_t> is_sharing_;
  PairSorter sorter_;
  Collector<Candidate> candidate_collector_;
  Collector<RowPair> pair_collector_;
};

/// A step of `dt` follows the field if its pull takes this long to change.
double field_time(double dt, double tolerance);

/// Whether the static field's pull on a point changes too much in `dt`. `pull` is about as strong
/// as that pull or stronger, if it is known.
bool is_hurried(const Field& field, PhasePoint point, std::optional<Vec3> pull, double dt,
                double tolerance);

}  // namespace kickdrift::ladder
