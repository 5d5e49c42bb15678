#pragma once

#include <memory>
#include <optional>

#include "core/disjoint_sets.hpp"
#include "dynamics/ladder/groups.hpp"
#include "dynamics/ladder/passages.hpp"
#include "dynamics/ladder/point_masses.hpp"

namespace kickdrift::ladder {

/// What moving some bodies has brought about outside their own slots. Those of a drift are added up
/// in a fixed order, whichever thread was first.
struct Outcome {
  Effort effort;
  double rung_work = 0;  ///< Of the pairs, and of the bodies on all but the top rung.
  std::vector<Regrouping> regroupings;
  std::optional<Impasse> impasse;

  void clear();
  /// Throws the other's impasse, if it has one.
  void add(const Outcome& other);
};

/// One call of the few-body solver.
struct Task {
  boost::container::small_vector<std::uint32_t, thresholds::largest_group> slots;
  Outcome outcome;
};

/// A task or a crowd below, by its place among first the ones and then the others.
struct Job {
  double work;  ///< As far as its size and its past tell. No result depends on it.
  std::uint32_t index;
  int process = 0;
};

/// The members of a rung that pairs link to no others. Nothing outside acts on them until the rung
/// above kicks again, so they take their steps on their own. A dense rung is one crowd.
class Crowd {
 public:
  Rung rung;
  Grouping grouping;
  Outcome outcome;            ///< Of its present step, with all that lies below.
  bool is_everywhere = true;  ///< Whether all the processes take that step together.

  /// Shares the members among the crowds of the next rung, the solver's tasks, and straight lines,
  /// for a drift from `time` on. It moves the last kind.
  void share_out(Slots& bodies, const Plan& plan, double time, double duration);

  /// Between two steps: makes a task of each group whose head `is_due`.
  void list_groups(std::span<const std::uint8_t> is_due, double time);

  std::span<Task> tasks() { return std::span(tasks_).first(task_count_); }
  /// The largest first.
  std::span<const std::unique_ptr<Crowd>> below() { return std::span(below_).first(below_count_); }

  /// Whether any member may still owe the field.
  bool inherits_field() const { return above_->rung.leaves_field; }

  /// On the next rung, whether or not it has members now.
  Crowd& first_below();

  /// All the bodies but those in `slots`, as they are at `time` if each goes straight on from its
  /// last kick that this crowd can know of.
  void look_round(double time, std::span<const std::uint32_t> slots, const Plan& plan,
                  PointMasses& others) const;

  std::vector<Job> jobs;  ///< Of the present drift.

 private:
  struct Needs {
    std::uint8_t next_rung = 0;
    std::uint8_t solver = 0;
  };

  void hand_down_all(const Plan& plan, double duration);
  void sort_pairs(Slots& bodies, const Plan& plan, double duration);
  void deal_members(Slots& bodies, double duration);
  void deal_pairs(std::span<const Pair> pairs);
  void make_room_below(std::size_t count);
  void add_to_task(std::uint32_t member, std::uint32_t head);

  const Crowd* above_ = nullptr;
  std::uint8_t list_ = 0;  ///< Its own, among those that the members above are dealt to.
  double drift_start_ = 0;

  std::vector<Task> tasks_;
  std::size_t task_count_ = 0;
  std::vector<std::unique_ptr<Crowd>> below_;
  std::size_t below_count_ = 0;

  // Of the present drift.
  std::size_t lists_ = 0;  ///< Of crowds. The next is that of the tasks' members.
  std::array<Crowd*, Partition::most_lists> crowd_of_list_{};
  Partition dealt_members_;
  Partition dealt_pairs_;
  DisjointSets linked_;  ///< By whole pairs, and by all if there are several crowds to deal to.
  std::vector<std::uint32_t> heads_;     ///< Of each member's set.
  std::vector<Needs> needs_;             ///< By member. A head's stand for all its set.
  std::vector<std::uint8_t> goes_down_;  ///< By pair.
  std::vector<std::uint32_t> places_;    ///< Of each member in its crowd below, or a head's task.
  std::vector<std::uint32_t> solved_;
  Passages passages_;
};

}  // namespace kickdrift::ladder
