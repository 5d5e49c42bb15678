#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "bench/benchmark.hpp"

namespace kickdrift {

/// Passes sums on to a team, and keeps the time that they take, waiting included.
class TimedTeam final : public Team {
 public:
  explicit TimedTeam(Team& team) : team_(team) {}

  Share share() const override { return team_.share(); }
  void sum(std::span<double> values) override;
  void sum_in_slices(std::span<double> values, std::span<double> parts,
                     const AddParts& add) override;
  void concatenate(std::vector<std::byte>& bytes) override;
  bool reaches_gpu_memory() const override { return team_.reaches_gpu_memory(); }

  /// How long `work` takes on average over the team, so that all members decide alike.
  double time(const std::function<void()>& work);

  /// The part of all that was timed that went into sums, or nothing for a process on its own.
  std::optional<double> share_in_sums() const;

 private:
  Team& team_;
  double seconds_in_sums_ = 0;
  double timed_seconds_ = 0;
  double timed_seconds_in_sums_ = 0;
};

Spread spread_of(std::vector<double> values);

Spread operator*(double factor, const Spread& spread);

/// Steps a second. `take_steps` returns only once they are done.
Spread time_steps(TimedTeam& team, const std::function<void(std::uint64_t)>& take_steps);

}  // namespace kickdrift
