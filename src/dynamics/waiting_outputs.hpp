#pragma once

#include <deque>
#include <optional>
#include <utility>

#include "dynamics/sample.hpp"
#include "dynamics/timeline.hpp"

namespace kickdrift {

/// The outputs that a trial has passed, until the guard has judged it.
class WaitingOutputs {
 public:
  /// The next that would wait, of `target` and those after it, if there is room for its `stars`.
  std::optional<OutputTime> next(const OutputTime& target, const Timeline& timeline,
                                 std::size_t stars) const {
    if (samples_.size() >= most_outputs || samples_.size() * stars >= most_stars)
      return std::nullopt;
    return samples_.empty() ? target : timeline.after(samples_.back().first);
  }

  void add(const OutputTime& when, Sample sample) {
    samples_.emplace_back(when.time, std::move(sample));
  }

  /// Drops those before `target`, and gives that one up if it is here.
  std::optional<Sample> take(const OutputTime& target, const Timeline& timeline) {
    while (!samples_.empty() && !timeline.precedes(target.time, samples_.front().first)) {
      auto [time, sample] = std::move(samples_.front());
      samples_.pop_front();
      if (time == target.time) return std::move(sample);
    }
    return std::nullopt;
  }

  void clear() { samples_.clear(); }

 private:
  static constexpr std::size_t most_stars = 1U << 20U;  ///< In all, at 150 to 400 bytes each.
  static constexpr std::size_t most_outputs = 4096;

  std::deque<std::pair<double, Sample>> samples_;  ///< By their times on the clock.
};

}  // namespace kickdrift
