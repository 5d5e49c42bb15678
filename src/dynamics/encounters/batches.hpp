#pragma once

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <cstddef>

namespace kickdrift::encounters {

/// Pairs that take about as long to visit as another thread takes to wake.
inline constexpr std::size_t pairs_per_batch = 2048;

/// Calls `work` with each index below `count`, on several threads if there is more than one batch.
/// Each call may write only what belongs to its index, so that the threads leave no trace.
template <class Work>
void in_batches(std::size_t count, std::size_t batch, const Work& work) {
  using Range = tbb::blocked_range<std::size_t>;
  const auto run = [&](const Range& range) {
    for (std::size_t k = range.begin(); k < range.end(); ++k) work(k);
  };
  const Range all(0, count, batch);
  if (!all.is_divisible()) return run(all);
  tbb::parallel_for(all, run);
}

}  // namespace kickdrift::encounters
