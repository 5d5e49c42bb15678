#include "bench/timing.hpp"

#include <algorithm>

#include "core/stopwatch.hpp"

namespace kickdrift {
namespace {

constexpr double shortest_batch_seconds = 0.04;
constexpr std::size_t fewest_batches = 3;
constexpr std::size_t most_batches = 9;
constexpr double enough_seconds = 0.5;

}  // namespace

void TimedTeam::sum(std::span<double> values) {
  const Stopwatch stopwatch;
  team_.sum(values);
  seconds_in_sums_ += stopwatch.seconds();
}

void TimedTeam::sum_in_slices(std::span<double> values, std::span<double> parts,
                              const AddParts& add) {
  const Stopwatch stopwatch;
  team_.sum_in_slices(values, parts, add);
  seconds_in_sums_ += stopwatch.seconds();
}

void TimedTeam::concatenate(std::vector<std::byte>& bytes) {
  const Stopwatch stopwatch;
  team_.concatenate(bytes);
  seconds_in_sums_ += stopwatch.seconds();
}

double TimedTeam::time(const std::function<void()>& work) {
  seconds_in_sums_ = 0;
  const Stopwatch stopwatch;
  work();
  double seconds[]{stopwatch.seconds(), seconds_in_sums_};
  team_.sum(seconds);
  timed_seconds_ += seconds[0];
  timed_seconds_in_sums_ += seconds[1];
  return seconds[0] / share().count;
}

std::optional<double> TimedTeam::share_in_sums() const {
  if (share().count == 1) return std::nullopt;
  return timed_seconds_in_sums_ / timed_seconds_;
}

Spread spread_of(std::vector<double> values) {
  std::ranges::sort(values);
  const double median = (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
  return {median, values.front(), values.back()};
}

Spread operator*(double factor, const Spread& spread) {
  return {factor * spread.median, factor * spread.min, factor * spread.max};
}

Spread time_steps(TimedTeam& team, const std::function<void(std::uint64_t)>& take_steps) {
  // Finding the length of a batch is also the warm-up.
  std::uint64_t steps = 1;
  const auto time_batch = [&] { return team.time([&] { take_steps(steps); }); };
  while (time_batch() < shortest_batch_seconds) steps *= 2;

  std::vector<double> rates;
  for (double total = 0;
       rates.size() < fewest_batches || (rates.size() < most_batches && total < enough_seconds);) {
    const double seconds = time_batch();
    rates.push_back(steps / seconds);
    total += seconds;
  }
  return spread_of(rates);
}

}  // namespace kickdrift
