#pragma once

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <cstddef>

namespace kickdrift {

/// Calls `work` with each index below `count`, on several threads if there are more than `grain`.
/// Each call may write only what belongs to its index, so that the threads leave no trace.
template <class Work>
void for_each_index(std::size_t count, std::size_t grain, const Work& work) {
  using Range = tbb::blocked_range<std::size_t>;
  const auto run = [&](const Range& range) {
    for (std::size_t k = range.begin(); k < range.end(); ++k) work(k);
  };
  const Range all(0, count, grain);
  if (!all.is_divisible()) return run(all);
  tbb::parallel_for(all, run);
}

}  // namespace kickdrift
