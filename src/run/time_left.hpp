#pragma once

#include <optional>
#include <vector>

namespace kickdrift {

/// Foresees the wall-clock time that a run still needs.
class TimeLeft {
 public:
  /// The cluster's first relaxation time, as a share of the run. It is absent if the steps cost
  /// the same however the cluster changes.
  explicit TimeLeft(std::optional<double> relaxation_time) : relaxation_time_(relaxation_time) {}

  /// `done` is from 0 to 1. `crossing_time` is the members' latest, in any one unit, or NaN.
  void note(double seconds, double done, double crossing_time);

  /// Absent until the run has moved.
  std::optional<double> seconds() const;

 private:
  struct Mark {
    double seconds = 0;
    double done = 0;
  };

  double recent_cost() const;
  double growth_of_cost() const;

  std::optional<double> relaxation_time_;
  std::vector<Mark> marks_;
  Mark now_;
  std::optional<double> first_crossing_time_;
  double expansion_ = 1;  ///< Of the crossing time.
};

}  // namespace kickdrift
