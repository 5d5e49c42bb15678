#include "kernels/cuda/hilbert_order.cuh"

#include "kernels/cuda/algorithms.cuh"
#include "kernels/hilbert_curve.hpp"

namespace kickdrift::gpu {
namespace {

struct GiveKeys {
  DeviceSpan<const Vec3> position;
  Vec3 centre;
  double length;
  DeviceSpan<std::uint32_t> keys;
  DeviceSpan<std::uint32_t> rows;

  __device__ void operator()(std::uint32_t row) const {
    const Vec3 offset = (position[row] - centre) / length;
    std::uint32_t cell[]{hilbert_cell(offset.x), hilbert_cell(offset.y), hilbert_cell(offset.z)};
    keys[row] = hilbert_key(cell);
    rows[row] = row;
  }
};

}  // namespace

void HilbertOrder::enqueue(DeviceSpan<const Vec3> position, Vec3 centre, double length) {
  const DeviceSpan<std::uint32_t> keys = room_for(position.size(), keys_);
  order_ = room_for(position.size(), rows_);
  enqueue_for_each(position.size(), GiveKeys{position, centre, length, keys, order_});
  enqueue_sort(keys, order_, scratch_);
}

}  // namespace kickdrift::gpu
