#pragma once

#include <memory>

#include "kernels/cuda/runtime.cuh"
#include "kernels/launch_shape.hpp"
#include "kernels/working_frame.hpp"

namespace kickdrift::gpu {

/// Partial sums for every star. Each has one writer in a launch, and they are added in order.
struct Slabs {
  DeviceSpan<double> values;
  std::size_t stars = 0;
  int count = 0;
  double scale = 1;  ///< From their total to an acceleration or a potential.

  template <int Components>
  __device__ double& at(int slab, int component, std::size_t star) const {
    return values[(static_cast<std::size_t>(slab) * Components + component) * stars + star];
  }

  template <int Components>
  __device__ void add_up(std::size_t star, double (&total)[Components]) const {
    for (double& each : total) each = 0;
#pragma unroll 8
    for (int slab = 0; slab < count; ++slab) {
#pragma unroll
      for (int c = 0; c < Components; ++c) total[c] += at<Components>(slab, c, star);
    }
    for (double& each : total) each *= scale;
  }
};

/// The stars as the back end holds them. Kernels centre, scale, round and pad them as they load.
struct SumInput {
  DeviceSpan<const Vec3> position;
  DeviceSpan<const double> mass;
  WorkingUnits units;
};

/// What is to be summed, and which part of it falls to this process.
struct SumTask {
  int n = 0;
  Law law = Law::newton;
  Precision precision = Precision::fp64;
  Share share;
};

/// A way to sum over all pairs. It owns no device memory.
class PairSum {
 public:
  virtual ~PairSum() = default;

  virtual int slab_count() const = 0;

  /// Queues the sum. `storage` has room for `slab_count` slabs, whatever they hold.
  virtual Slabs enqueue(const SumInput& input, DeviceSpan<double> storage) const = 0;
};

std::unique_ptr<PairSum> make_pair_sum(const SumTask& task, SymmetricShape shape);
std::unique_ptr<PairSum> make_pair_sum(const SumTask& task, OneSidedShape shape);

}  // namespace kickdrift::gpu
