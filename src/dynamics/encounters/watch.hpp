#pragma once

#include <string>
#include <utility>
#include <vector>

#include "dynamics/encounters/effort.hpp"

namespace kickdrift::encounters {

/// Tells the user when a run slows down or loses accuracy, and which stars are the cause. It counts
/// work rather than time, and repeats itself only when matters get much worse.
class Watch {
 public:
  Watch(std::size_t star_count, std::uint64_t steps_per_interval);

  /// Call at the start of each pass through an interval.
  void begin_pass(int halvings);

  /// `time` is on the user's clock.
  void note_step(double time, const Effort& effort, const Culprits& roughest);

  /// `error` and `tolerance` are over the energy scale.
  void note_uncured(double time, double error, double tolerance);

  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

 private:
  double ordinary_interval_work_;
  int halvings_ = 0;
  Effort effort_;
  Culprits roughest_;

  double slowdown_to_report_ = 10;
  bool reported_halvings_ = false;
  std::uint64_t uncured_ = 0;
  double worst_uncured_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace kickdrift::encounters
