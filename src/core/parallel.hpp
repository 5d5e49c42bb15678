// Loops on several threads. None of them lets the threads leave a trace in a result.
#pragma once

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <array>
#include <atomic>
#include <cstddef>

#include "core/critical_path.hpp"

namespace kickdrift {

/// That a loop of this thread may be shared among.
inline std::size_t available_threads() {
  if (CriticalPath::active != nullptr) return CriticalPath::threads;
  return tbb::this_task_arena::max_concurrency();
}

/// The one loop that reaches the scheduler, whose templates are slow to compile.
inline void share_out(std::size_t count, std::size_t grain, const RangeWork& work) {
  if (CriticalPath::active != nullptr) {
    return CriticalPath::active->time(count, std::max(grain, count / 256), work);
  }
  if (available_threads() == 1) return work(0, count);
  using Range = tbb::blocked_range<std::size_t>;
  tbb::parallel_for(Range(0, count, grain),
                    [&](const Range& range) { work(range.begin(), range.end()); });
}

/// Calls `work(first, end)` for ranges that cover the indices below `count`, on several threads if
/// there are more than `grain`. Each call may write only what belongs to its indices.
template <class Work>
void for_each_range(std::size_t count, std::size_t grain, const Work& work) {
  if (count <= grain) return work(std::size_t{0}, count);
  share_out(count, grain, std::cref(work));
}

/// The same for each index.
template <class Work>
void for_each_index(std::size_t count, std::size_t grain, const Work& work) {
  for_each_range(count, grain, [&](std::size_t first, std::size_t end) {
    for (std::size_t k = first; k < end; ++k) work(k);
  });
}

/// The same for work of very uneven cost. Each thread that is free starts the lowest index left.
template <class Work>
void for_each_in_turn(std::size_t count, const Work& work) {
  if (CriticalPath::active != nullptr && count > 1) {
    return CriticalPath::active->time(count, 1,
                                      [&](std::size_t k, std::size_t /*end*/) { work(k); });
  }
  std::atomic<std::size_t> next = 0;
  for_each_index(count > 1 ? std::min(count, available_threads()) : count, 1,
                 [&](std::size_t /*thread*/) {
                   for (std::size_t k = next++; k < count; k = next++) work(k);
                 });
}

/// A loop cut into pieces by its length alone. What the pieces give, taken in their order, is the
/// same for any number of threads.
class Blocks {
 public:
  static constexpr std::size_t most = 256;

  Blocks() = default;
  Blocks(std::size_t items, std::size_t grain)
      : items_(items), size_(items < 2 * grain ? 1 : std::min(items / grain, most)) {}

  std::size_t size() const { return size_; }

  /// Calls `work(block, first, end)` for each.
  template <class Work>
  void for_each(const Work& work) const {
    if (size_ == 1) return work(std::size_t{0}, std::size_t{0}, items_);
    for_each_index(size_, 1, [&](std::size_t k) { work(k, start_of(k), start_of(k + 1)); });
  }

  std::size_t start_of(std::size_t block) const { return items_ * block / size_; }

 private:
  std::size_t items_ = 0;
  std::size_t size_ = 1;
};

/// The total of what `add(index, sum)` adds for each index below `count`.
template <class Sum, class Add>
Sum sum_over(std::size_t count, std::size_t grain, const Add& add) {
  const auto sum_of = [&](std::size_t first, std::size_t end) {
    Sum sum{};
    for (std::size_t k = first; k < end; ++k) add(k, sum);
    return sum;
  };
  const Blocks blocks(count, grain);
  if (blocks.size() == 1) return sum_of(0, count);
  std::array<Sum, Blocks::most> parts{};
  blocks.for_each([&](std::size_t block, std::size_t first, std::size_t end) {
    parts[block] = sum_of(first, end);
  });
  for (std::size_t block = 1; block < blocks.size(); ++block) parts[0] += parts[block];
  return std::move(parts[0]);
}

}  // namespace kickdrift
