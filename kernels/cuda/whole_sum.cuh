#pragma once

#include "kernels/backends.hpp"
#include "kernels/cuda/pair_sum.cuh"

namespace kickdrift::gpu {

/// This process's share of a sum over all pairs, in the shape that was asked for or the default.
inline std::unique_ptr<PairSum> whole_sum(const Hardware& hardware, int n, Law law,
                                          Precision precision) {
  const SumTask task{n, law, precision, hardware.team->share()};
  return std::visit([&](auto shape) { return make_pair_sum(task, shape); },
                    hardware.shape.value_or(default_shape(n, precision)));
}

}  // namespace kickdrift::gpu
