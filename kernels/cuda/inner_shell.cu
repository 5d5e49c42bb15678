// The force from within an outer radius. Every pair within it is summed directly: the boxes round
// the runs only tell which of them hold no such pair.
#include "kernels/cuda/inner_shell.cuh"

#include "kernels/cuda/runs.cuh"
#include "kernels/cuda/shared_tile.cuh"

namespace kickdrift::gpu {
namespace {

template <class Pair>
using BodyRuns = Runs<typename Pair::Body, typename Pair::Real>;

template <class Pair>
__device__ Box<typename Pair::Real> box_at(const typename Pair::Body& body) {
  const auto& at = body.field;
  return {{at[0], at[1], at[2]}, {at[0], at[1], at[2]}};
}

/// Massless copies of the last star fill its run.
template <class Pair>
__global__ void pack_runs(SumInput input, DeviceSpan<const std::uint32_t> order,
                          BodyRuns<Pair> runs) {
  const std::size_t k = item_index();
  if (k >= runs.items.size()) return;  // Whole warps leave.
  const Vec3 centre = Pair::is_double ? Vec3{} : warp_centre(input.position);
  const bool is_star = k < order.size();
  auto body = load_body<Pair>(input, centre, order[is_star ? k : order.size() - 1]);
  if (!is_star) body.field[3] = 0;
  runs.store(body, box_at<Pair>(body));
}

/// The smooth law within the outer radius, with its coefficients in the units of the inner one.
template <class Real>
struct OuterLaw {
  OuterLaw(double radius, double scale)
      : radius_squared(static_cast<Real>(radius * radius)),
        inverse_square(static_cast<Real>(1 / (radius * radius))) {
    const double coefficients[]{1, smooth_law::c1, smooth_law::c2, smooth_law::c3};
    for (int k = 0; k < 4; ++k) {
      c[k] = static_cast<Real>(coefficients[k] / (scale * radius * radius * radius));
    }
  }

  /// What is left of the inner law's `weight`. Beyond the radius both laws are Newton's.
  __device__ Real remainder(Real weight, Real r2) const {
    const Real u = std::fma(-r2, inverse_square, Real{1});
    const Real outer = std::fma(u, std::fma(u, std::fma(u, c[3], c[2]), c[1]), c[0]);
    return u > 0 ? weight - outer : 0;
  }

  Real radius_squared;
  Real inverse_square;
  Real c[4]{};
};

/// A warp holds one run of targets. Row y of the grid writes to slab y.
template <class Pair>
__global__ void __launch_bounds__(run_threads, run_blocks)
    sum_shell(BodyRuns<Pair> runs, DeviceSpan<const std::uint32_t> order,
              OuterLaw<typename Pair::Real> outer, Share share, Slabs slabs) {
  const std::size_t k = item_index();
  if (k >= runs.items.size()) return;  // Whole warps leave.
  const auto target = runs.items[k];
  double total[3]{};
  const auto add_run = [&](std::size_t first) {
    typename Pair::Sum sum{};
#pragma unroll 8
    for (int slot = 0; slot < warp_size; ++slot) {
      const auto source = runs.items[first + slot];
      auto link = Pair::link(target, source, /*softening_squared=*/0);
      link.weight = outer.remainder(link.weight, link.r2);
      Pair::act(sum, link, source.mass());
    }
#pragma unroll
    for (int c = 0; c < 3; ++c) total[c] += sum.component[c];
  };
  if (static_cast<int>(k / warp_size) % share.count == share.index) {
    runs.for_each_near(box_at<Pair>(target), outer.radius_squared, 0, add_run);
  }
  if (k >= order.size()) return;
#pragma unroll
  for (int c = 0; c < 3; ++c) slabs.at<3>(static_cast<int>(blockIdx.y), c, order[k]) = total[c];
}

template <Precision precision>
Slabs enqueue_in(const SumInput& input, const InnerShell& shell, DeviceSpan<double> storage,
                 DeviceVector<char>& scratch) {
  using Pair = PairLaw<Law::smooth, precision>;
  const int n = static_cast<int>(input.position.size());
  const auto runs = BodyRuns<Pair>::within(scratch, n);
  launch(pack_runs<Pair>, grid_of_runs(n, 1), input, shell.order, runs);

  const Slabs slabs{storage, input.position.size(), inner_shell_slab_count(n),
                    Pair::scale * input.units.result};
  const OuterLaw<typename Pair::Real> outer(shell.outer_radius, Pair::scale);
  launch(sum_shell<Pair>, grid_of_runs(n, slabs.count), runs, shell.order, outer, shell.share,
         slabs);
  return slabs;
}

}  // namespace

Slabs enqueue_inner_shell(const SumInput& input, const InnerShell& shell,
                          DeviceSpan<double> storage, DeviceVector<char>& scratch) {
  const auto enqueue = shell.precision == Precision::fp64    ? enqueue_in<Precision::fp64>
                       : shell.precision == Precision::mixed ? enqueue_in<Precision::mixed>
                                                             : enqueue_in<Precision::fp32>;
  return enqueue(input, shell, storage, scratch);
}

}  // namespace kickdrift::gpu
