#pragma once

#include <memory>

#include "core/shell_sums.hpp"
#include "dynamics/fixed/recipes.hpp"
#include "dynamics/ladder/groups.hpp"
#include "dynamics/ladder/tides.hpp"
#include "dynamics/method.hpp"

namespace kickdrift::ladder {

/// Multiple time steps, as in RESPA and SyMBA: each rung kicks with the force between its radius
/// and the one above, and each of its drifts is a step of the next. The first rungs are dense: they
/// hold all the bodies, and the back end sums their shells. The others hold only the pairs that
/// come within their radii. What is left is a straight line for a lone body, and the few-body
/// solver for a group.
class Ladder {
 public:
  /// `plan` must outlive it, and `times` may be null.
  Ladder(const Plan& plan, BackendTimes* times) : plan_(plan), times_(times) {}

  /// To be called when the bodies or the plan have been replaced. `sums` must outlive its use.
  void begin(ShellSums& sums);

  /// One step of the top rung.
  void step(double dt);

  /// Joins and parts the bodies where they are. `low` is what rounding took from the stars' places.
  void regroup(std::span<const Vec3> low);

  /// Of the bodies that were near each other in the last step.
  template <class Visit>
  void for_each_neighbour(const Visit& visit) const {
    const Rung& rung = rungs_[plan_.dense_rungs - 1];
    for (const Pair& pair : rung.pairs) {
      visit(rung.members[pair.first].slot, rung.members[pair.second].slot);
    }
  }

  /// The rows of the bodies that were in one group with this one, and its own.
  orbits::Rows group_of(std::uint32_t slot) const;

  Slots bodies;
  Frame frame;

  // Of the last step.
  Effort effort;
  double top_work = 0;   ///< Of the top rung's bodies,
  double rung_work = 0;  ///< and of its pairs and all the other rungs.
  Residuals residuals;

 private:
  class Step;

  static constexpr std::uint32_t none = pinned_row;

  struct Task {
    std::vector<Body> bodies;
    std::uint8_t widening = 0;
    Regrouping transfers;
    double residual = 0;
    Effort effort;
    std::optional<Impasse> impasse;

    bool has_regrouped() const {
      return !effort.collisions.empty() || std::ranges::any_of(transfers, [](const Transfer& star) {
        return star.from != star.to;
      });
    }
  };

  bool is_dense(int depth) const { return depth < plan_.dense_rungs; }
  Shell shell_of(int depth) const;
  std::vector<Vec3>& jerks_of(int depth) { return depth == 0 ? bodies.jerk : jerks_[depth]; }
  PhasePoint origin_at(double time) const;

  void list_top(double dt);
  bool regroup_tidal();
  void restore_sum();
  void list_resting_groups(std::span<const std::uint32_t> due, std::span<const Vec3> low);
  void search(int depth, double dt);
  void prepare(int depth, double time, double dt);
  void share_field(int depth, double time, double dt);
  void load_dense(int depth);
  void sum_dense(int depth, double displacement, bool ends_top_step);
  void descend(int depth, double time, double duration, bool ends_top_step);
  void select(int depth, double time, double duration);
  bool needs_solver(const Member& member, int depth, double until) const;
  Body& add_to_task(std::uint32_t slot, std::uint32_t& task);
  void solve_groups(double time, double duration);
  void solve(Task& task, double time, double duration) const;
  void take_up(Task& task, double time);

  const Plan& plan_;
  BackendTimes* times_;
  ShellSums* sums_ = nullptr;
  const Recipe& recipe_ = *find_recipe("forward4");

  std::vector<Rung> rungs_;
  std::vector<Regrouping> regroupings_;  ///< In this step of the top rung.
  bool has_kicked_ = false;  ///< In it. The first sum is mostly the last of the step before.
  std::vector<std::uint8_t> has_swung_;  ///< By slot: round the point mass, in it.
  Grouping grouping_;
  Vec3 undisplaced_acceleration_;  ///< The origin's, before the last sum.

  /// What the back end has summed for each dense rung, while the bodies are still there.
  std::vector<std::vector<Vec3>> summed_;
  /// By slot, for each dense rung that has taken a step. The top one's are among the `bodies`.
  std::vector<std::vector<Vec3>> jerks_;
  std::optional<std::size_t> loaded_;  ///< How many regroupings the back end has seen.

  // Buffers.
  std::vector<Vec3> points_;
  std::vector<Vec3> motions_;
  std::vector<double> numbers_;
  std::vector<Vec3> probes_;
  std::vector<double> masses_;
  std::vector<RowPair> found_;
  std::vector<RowPair> known_;
  std::vector<std::uint32_t> places_;
  std::vector<std::uint32_t> task_of_;
  std::vector<std::uint8_t> is_kept_;
  DisjointSets sets_;
  std::vector<Task> tasks_;
  std::size_t task_count_ = 0;
};

}  // namespace kickdrift::ladder
