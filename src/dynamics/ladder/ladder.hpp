#pragma once

#include "core/shell_sums.hpp"
#include "core/team.hpp"
#include "dynamics/fixed/recipes.hpp"
#include "dynamics/ladder/crowd.hpp"
#include "dynamics/ladder/tides.hpp"
#include "dynamics/method.hpp"

namespace kickdrift::ladder {

/// Multiple time steps, as in RESPA and SyMBA: each rung kicks with the force between its radius
/// and the one above, and each of its drifts is a step of the next. The first rungs are dense: they
/// hold all the bodies, and the back end sums their shells. The others hold only the pairs that
/// come within their radii, and fall apart into crowds. What is left is a straight line for a lone
/// body, and the few-body solver for a group.
class Ladder {
 public:
  /// `plan` and `team` must outlive it, and `times` may be null.
  Ladder(const Plan& plan, Team& team, BackendTimes* times)
      : plan_(plan), team_(team), times_(times), loans_(bodies, plan) {}

  /// To be called when the bodies or the plan have been replaced. If there is `held`, the back end
  /// keeps the bodies, and the top rung has only those that it lends. Both must outlive their use.
  void begin(ShellSums& sums, HeldBodies* held);

  /// Before a step of the top rung: keeps what `rewind` goes back to, and returns its widening.
  std::vector<std::uint8_t>& save();
  void step(double dt);
  void rewind();

  /// Joins and parts the bodies where they are. `low` is what rounding took from the stars' places.
  void regroup(std::span<const Vec3> low);

  /// After a step: the rung that lists all the bodies that were near each other,
  const Rung& neighbours();

  /// where the middle of the cluster is,
  Vec3 middle() const;

  /// and the turn of each body's orbit by all the others, where that is due. That ends the step.
  Effort end_step();

  /// Between two steps: brings all the `bodies` up to date, and adds the bound pairs that the
  /// `neighbours` have left out.
  void complete(std::vector<RowPair>& bound_pairs);

  Slots bodies;
  Frame frame;

  // Of the last step.
  Effort effort;
  double top_work = 0;     ///< Of the top rung's bodies,
  double rung_work = 0;    ///< and of its pairs and all the other rungs.
  Rounding held_rounding;  ///< Of the pairs that are not among the `neighbours`.
  Residuals residuals;

 private:
  class Step;

  /// How bodies are handed to the solver between two steps.
  struct Rest {
    std::span<const double> near_tide;  ///< By slot.
    std::span<const Vec3> low;
    bool keeps_all = true;  ///< Otherwise only the groups that it regroups are changed.
  };

  bool is_dense(int depth) const { return depth < plan_.dense_rungs; }
  Shell shell_of(int depth) const;
  std::vector<Vec3>& jerks_of(int depth) { return depth == 0 ? bodies.jerk : jerks_[depth]; }
  PhasePoint origin_at(double time) const;

  void restore_sum();
  void prepare(Crowd& crowd, double time, double dt);
  void share_field(Crowd& crowd, double time, double dt);

  // In dense.cpp.
  void list_top(double dt);
  void search(Crowd& crowd, double dt);
  void load_dense(const Rung& rung);
  void borrow_top(double dt);
  void sum_dense(Crowd& crowd, double displacement, const Closing* closing = nullptr);
  void sum_held(std::span<const Member> lent, double displacement, const Closing* closing);
  template <class Sum>
  void sum_top(double displacement, std::size_t count, double work, const Sum& sum);
  Effort turn_by_far_tides();
  void forget_sums();

  // In tasks.cpp.
  bool regroup_tidal();
  void solve_resting(std::span<const Vec3> low, bool keeps_all);
  void move_below(Crowd& crowd, double time, double duration, const Rest* rest = nullptr);
  void list_jobs(Crowd& crowd) const;
  static void do_jobs(std::span<const Job> jobs, const std::function<void(std::uint32_t)>& move);
  void step_crowd(Crowd& crowd, double time, double duration, bool ends_top_step);
  void solve(const Crowd& crowd, Task& task, double time, double duration, const Rest* rest);
  void note_regrouping(const Regrouping& transfers, std::uint8_t widening);

  // In exchange.cpp.
  void share_jobs(Crowd& crowd, const std::function<void(std::uint32_t)>& move);
  template <class Parcel>
  void carry_job(Parcel& parcel, Crowd& crowd, std::uint32_t index);

  const Plan& plan_;
  Team& team_;
  BackendTimes* times_;
  ShellSums* sums_ = nullptr;
  Loans loans_;
  bool is_borrowing_ = false;  ///< Whether the top rung has only the bodies that are lent.
  Slots saved_;
  Frame saved_frame_;
  const Recipe& recipe_ = *find_recipe("forward4");

  Crowd top_;
  bool has_kicked_ = false;  ///< In this step. The first sum is mostly the last of the step before.
  std::vector<std::uint8_t> has_swung_;  ///< By slot: round the point mass, in it.
  Vec3 undisplaced_acceleration_;        ///< The origin's, before the last sum.
  /// By slot: the solver's work in the last few steps. It only tells which tasks to start first.
  std::vector<float> recent_work_;

  /// What the back end has summed for each dense rung,
  std::vector<std::vector<Vec3>> summed_;
  std::vector<bool> is_summed_;  ///< and whether the bodies are still there.
  /// By slot, for each dense rung that has taken a step. The top one's are among the `bodies`.
  std::vector<std::vector<Vec3>> jerks_;
  bool is_loaded_ = false;  ///< Whether the back end has the bodies as they are grouped now.

  // Buffers, for the dense rungs.
  std::vector<Vec3> points_;
  std::vector<Vec3> motions_;
  std::vector<double> numbers_;
  std::vector<std::uint8_t> marks_;
  std::vector<std::uint32_t> rows_;
  std::vector<RowPair> found_;
  std::vector<RowPair> known_;
  std::vector<DistantPull> far_tides_;
  Partition occupied_;
  Collector<std::uint32_t> row_collector_;
  Collector<RowPair> known_collector_;
  Collector<Pair> pair_collector_;
  Scatter<double> near_tides_;
  std::vector<double> loads_;
  std::vector<std::byte> parcel_;
};

}  // namespace kickdrift::ladder
