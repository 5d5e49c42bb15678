#include "kernels/cuda/star_kernels.cuh"

#include "kernels/cuda/algorithms.cuh"
#include "kernels/cuda/jobs.cuh"

namespace kickdrift::gpu {
namespace {

__device__ Vec3 total_pull(const Slabs& slabs, std::size_t star) {
  double total[3];
  slabs.add_up(star, total);
  return {total[0], total[1], total[2]};
}

/// A term that does not change has one of the shapes up to the table. Without the others, which
/// `add_changing` sums, these kernels stay within their registers.
template <std::size_t Index = 0>
__device__ Vec3 steady_pull(const Potential& potential, Vec3 place) {
  const auto* shape = std::get_if<Index>(&potential);
  if constexpr (std::is_same_v<decltype(shape), const PotentialTable*>) {
    return shape->at(place).acceleration;
  } else {
    return shape != nullptr ? shape->acceleration(place) : steady_pull<Index + 1>(potential, place);
  }
}

__device__ Vec3 steady_tide(DeviceSpan<const FieldTerm> field, const FallingFrame& frame,
                            Vec3 offset) {
  Vec3 sum;
  for (std::size_t k = 0; k < field.size(); ++k)
    sum += steady_pull(field[k].shape, frame.position + offset);
  return sum - frame.acceleration;
}

__global__ void catch_up(DeviceStars stars, Backlog backlog) {
  const std::size_t i = item_index();
  if (i >= stars.position.size()) return;
  Vec3 position = stars.position[i];
  Vec3 velocity = stars.velocity[i];
  Vec3 acceleration = stars.acceleration[i];

  if (backlog.slabs.count > 0) acceleration = total_pull(backlog.slabs, i);
  if (backlog.field.size() > 0) {
    acceleration += steady_tide(backlog.field, backlog.frame, backlog.summed_at[i]);
  }
#pragma unroll
  for (int k = 0; k < Backlog::most_moves; ++k) {
    if (k >= backlog.move_count) break;
    if (backlog.moves[k].is_kick) {
      velocity += backlog.moves[k].dt * acceleration;
    } else {
      position += backlog.moves[k].dt * velocity;
    }
  }
  if (backlog.probe.size() > 0) backlog.probe[i] = position + backlog.displacement * acceleration;

  stars.position[i] = position;
  stars.velocity[i] = velocity;
  stars.acceleration[i] = acceleration;
}

struct GatherHarvest : ForEach {
  Harvest harvest;

  __device__ void operator()() const {
    const std::size_t i = item_index();
    if (i < harvest.pulls.size()) harvest.pulls[i] = total_pull(harvest.slabs, i);
    if (i < harvest.tides.size())
      harvest.tides[i] = steady_tide(harvest.field, harvest.frame, harvest.position[i]);
  }
};

__global__ void add_changing(DeviceSpan<Vec3> acceleration, DeviceSpan<const Vec3> offsets,
                             DeviceSpan<const FieldTerm> terms, FallingFrame frame,
                             DeviceSpan<FieldPower> powers) {
  const std::size_t i = item_index();
  if (i >= offsets.size()) return;
  const FieldPull pull = field_pull(terms, frame.position, offsets[i]);
  acceleration[i] += pull.acceleration - frame.acceleration;
  powers[i] = pull.power;
}

struct AddSlabs {
  Slabs slabs;
  DeviceSpan<double> totals;

  __device__ void operator()(std::size_t i) const {
    double total[1];
    slabs.add_up(i, total);
    totals[i] = total[0];
  }
};

}  // namespace

void enqueue_backlog(const DeviceStars& stars, const Backlog& backlog) {
  launch_for_each(catch_up, stars.position.size(), stars, backlog);
}

void enqueue_harvest(const Harvest& harvest) {
  add_job_for_each(harvest.position.size(), GatherHarvest{{}, harvest});
}

void enqueue_changing_field(DeviceSpan<Vec3> acceleration, DeviceSpan<const Vec3> offsets,
                            DeviceSpan<const FieldTerm> terms, const FallingFrame& frame,
                            DeviceSpan<FieldPower> powers) {
  launch_for_each(add_changing, offsets.size(), acceleration, offsets, terms, frame, powers);
}

void enqueue_totals(const Slabs& slabs, DeviceSpan<double> totals) {
  enqueue_for_each(totals.size(), AddSlabs{slabs, totals});
}

cudaError_t load_kernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, catch_up);
}

}  // namespace kickdrift::gpu
