#include "kernels/cuda/hilbert_order.cuh"

#include <algorithm>
#include <array>

#include "kernels/cuda/algorithms.cuh"
#include "kernels/hilbert_curve.hpp"
#include "kernels/working_frame.hpp"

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

// By the median distance of a few of them from the centre.
void HilbertOrder::fit_to(std::span<const Vec3> position) {
  centre_ = working_centre(position);
  std::array<double, centre_sample_size> radii{};
  for (int k = 0; k < centre_sample_size; ++k) {
    const double radius =
        norm(position[centre_sample_row(k, static_cast<int>(position.size()))] - centre_);
    radii[k] = std::isnan(radius) ? HUGE_VAL : radius;
  }
  std::ranges::sort(radii);
  length_ = one_unless_normal(radii[centre_sample_size / 2]);
}

void HilbertOrder::enqueue(DeviceSpan<const Vec3> position) {
  const DeviceSpan<std::uint32_t> keys = room_for(position.size(), keys_);
  order_ = room_for(position.size(), rows_);
  enqueue_for_each(position.size(), GiveKeys{position, centre_, length_, keys, order_});
  enqueue_sort(keys, order_, scratch_);
}

}  // namespace kickdrift::gpu
