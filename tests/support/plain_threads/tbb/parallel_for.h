#pragma once

#include <tbb/blocked_range.h>
#include <tbb/partitioner.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <future>
#include <vector>

// ThreadSanitizer cannot see how a system's oneTBB hands over work, and takes all of it for races.
// scripts/sanitize puts this in its place: the same loops, with neighbouring tasks on other
// threads.
namespace tbb {

template <class Index, class Work>
void parallel_for(Index first, Index last, const Work& work, simple_partitioner /*tag*/ = {}) {
  const Index threads = std::min<Index>(last - first, this_task_arena::max_concurrency());
  const auto share = [&](Index offset) {
    for (Index k = first + offset; k < last; k += threads) work(k);
  };
  std::vector<std::future<void>> others;
  for (Index k = 1; k < threads; ++k) others.push_back(std::async(std::launch::async, share, k));
  share(0);
  for (std::future<void>& other : others) other.get();
}

template <class Index, class Work>
void parallel_for(const blocked_range<Index>& range, const Work& work) {
  const Index grain = range.grainsize();
  parallel_for(Index{0}, (range.size() + grain - 1) / grain, [&](Index k) {
    const Index first = range.begin() + k * grain;
    work(blocked_range<Index>(first, std::min(first + grain, range.end())));
  });
}

}  // namespace tbb
