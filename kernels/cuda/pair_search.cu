#include "kernels/cuda/pair_search.cuh"

#include <algorithm>

#include "kernels/cuda/jobs.cuh"
#include "kernels/cuda/runs.cuh"

namespace kickdrift::gpu {
namespace {

using BallRuns = Runs<PathBall, float>;

struct ForRuns {
  static constexpr int most_threads = run_threads;
  static constexpr int least_blocks = run_blocks;
};

__device__ Box<float> box_round(const PathBall& ball) {
  const float r = ball.radius;
  return {{ball.x - r, ball.y - r, ball.z - r}, {ball.x + r, ball.y + r, ball.z + r}};
}

/// Copies of the last ball fill its run.
struct WrapPaths : ForRuns {
  Paths<DeviceSpan> paths;
  double scale;
  DeviceSpan<const std::uint32_t> order;
  BallRuns runs;
  Findings findings;

  __device__ void operator()() const {
    const std::size_t k = item_index();
    if (k >= runs.items.size()) return;  // Whole warps leave.
    const Vec3 centre = warp_centre(paths.position);
    const auto frame = SearchFrame::at(centre, warp_centre(paths.velocity), scale);
    const PathBall ball = paths.ball(order[k < order.size() ? k : order.size() - 1], frame);
    runs.store(ball, box_round(ball));
    if (k == 0) findings.count[0] = 0;
  }
};

/// A thread holds one ball, and tries those that come after it in the order.
struct FindPairs : ForRuns {
  Paths<DeviceSpan> paths;
  DeviceSpan<const std::uint32_t> order;
  BallRuns runs;
  Findings findings;

  __device__ void operator()() const {
    const std::size_t k = item_index();
    if (k >= runs.items.size()) return;  // Whole warps leave.
    const PathBall ball = runs.items[k];
    const auto try_run = [&](std::size_t first) {
      unsigned overlaps = 0;
#pragma unroll
      for (int slot = 0; slot < warp_size; ++slot) {
        overlaps |= ball.overlaps(runs.items[first + slot]) ? 1U << slot : 0;
      }
      for (; overlaps != 0; overlaps &= overlaps - 1) {
        const std::size_t other = first + __ffs(static_cast<int>(overlaps)) - 1;
        if (other <= k || other >= order.size()) continue;
        const std::uint32_t a = order[k];
        const std::uint32_t b = order[other];
        if (paths.meet(a, b)) findings.add(a < b ? RowPair{a, b} : RowPair{b, a});
      }
    };
    runs.for_each_near(box_round(ball), 0, static_cast<int>(k / warp_size), try_run);
  }
};

}  // namespace

void enqueue_search(const SearchInput& input, const Findings& findings,
                    DeviceVector<char>& scratch) {
  const int n = static_cast<int>(input.order.size());
  const int grid_rows = std::clamp((1 << 16) / n, 1, std::min(ceil_div(n, 512), 8));
  const auto runs = BallRuns::within(scratch, n);
  add_job(grid_of_runs(n, 1), WrapPaths{{}, input.paths, input.scale, input.order, runs, findings});
  add_job(grid_of_runs(n, grid_rows), FindPairs{{}, input.paths, input.order, runs, findings});
}

}  // namespace kickdrift::gpu
