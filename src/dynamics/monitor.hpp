#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/state.hpp"
#include "dynamics/effort.hpp"

namespace kickdrift {

/// Tells the user when a run slows down or loses accuracy, and which stars are the cause. It counts
/// work rather than time, and repeats itself only when matters get much worse.
class Monitor {
 public:
  /// Call at the start of each pass through an interval.
  void begin_pass(const State& start);

  /// `time` is on the user's clock.
  void note_step(double time, const Effort& effort, const NamedPair& roughest,
                 const Particles& stars);

  /// `error` and `tolerance` are over the energy scale.
  void note_uncured(double time, double error, double tolerance);

  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

 private:
  bool chooses_step_ = false;
  bool has_floats_ = false;
  double ordinary_interval_work_ = 0;
  int halvings_ = 0;
  Effort effort_;
  double roughest_ = 0;
  std::string blame_;

  double slowdown_to_report_ = 10;
  bool reported_halvings_ = false;
  std::uint64_t uncured_ = 0;
  double worst_uncured_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace kickdrift
