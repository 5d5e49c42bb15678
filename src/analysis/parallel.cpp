#include "analysis/parallel.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

namespace kickdrift {

void for_each_index(std::size_t count, std::size_t grain,
                    const std::function<void(std::size_t)>& work) {
  using Batch = tbb::blocked_range<std::size_t>;
  tbb::parallel_for(Batch(0, count, grain), [&](const Batch& batch) {
    for (std::size_t i = batch.begin(); i < batch.end(); ++i) work(i);
  });
}

}  // namespace kickdrift
