// The stand-in takes minutes for one pair sum of a large cluster. These take the place of the real
// sums: they make the same launches, book their time, and get the results from the CPU's kernels.
#include <array>
#include <map>
#include <utility>

#include "core/flat.hpp"
#include "kernel_times.hpp"
#include "kernels/cpu/pair_sum.hpp"
#include "kernels/cpu/shell_sums.hpp"
#include "kernels/cuda/inner_shell.cuh"

namespace kickdrift::gpu {
namespace {

using model::kernel_times;
using standin::card;

/// The stand-in's memory is the host's.
Particles stars_of(const SumInput& input) {
  const std::size_t n = input.position.size();
  return {.mass = {input.mass.data(), input.mass.data() + n},
          .position = {input.position.data(), input.position.data() + n}};
}

/// The reverse of `working_units`, for stars with no softening.
Gravity gravity_of(const SumInput& input, Law law, Precision precision) {
  const WorkingUnits& units = input.units;
  const double per_mass = units.result / units.length / (law == Law::potential ? -1 : units.length);
  return {.constant = per_mass * units.mass, .precision = precision};
}

/// From the input's unit of length to `outer_radius` of those.
std::vector<Vec3> shell_forces(const SumInput& input, double outer_radius, Precision precision) {
  const Particles stars = stars_of(input);
  Team alone;
  const auto sums =
      cpu::make_shell_sums(gravity_of(input, Law::smooth, precision).constant, precision, alone);
  std::vector<Vec3> forces(stars.size());
  sums->load(stars.mass, stars.position);
  sums->sum({1 / input.units.length, outer_radius / input.units.length}, nullptr, stars.position,
            forces);
  return forces;
}

/// One slab with `values`, in place of those that a real sum would have filled.
Slabs deliver(std::span<const double> values, const Slabs& real) {
  const std::size_t components = values.size() / real.stars;
  for (std::size_t k = 0; k < values.size(); ++k) {
    real.values[k % components * real.stars + k / components] = values[k];
  }
  kernel_times().others +=
      model::seconds_to_read(static_cast<double>(values.size_bytes()) * real.count);
  return {real.values, real.stars, 1};
}

/// For each interaction, as tests/cuda/instruction_counts.py counts them. FP64 takes two.
double slots_of(const SumTask& task, SymmetricShape /*shape*/) {
  if (task.law == Law::potential) return 12;
  return std::array{27.0, 14.1, 11.1}.at(static_cast<std::size_t>(task.precision));
}

double slots_of(const SumTask& task, OneSidedShape /*shape*/) {
  if (task.law == Law::potential) return 22;
  return std::array{46.0, 26.0, 18.3}.at(static_cast<std::size_t>(task.precision));
}

/// In one launch.
double interactions_of_a_thread(const SumTask& task, SymmetricShape shape) {
  const double tile = tile_size(shape, task.precision);
  return 2 * tile * tile / (SymmetricShape::warps * warp_size);
}

double interactions_of_a_thread(const SumTask& task, OneSidedShape shape) {
  return std::max(ceil_div(task.n, shape.slices), warp_size);
}

class ModelledSum final : public PairSum {
 public:
  template <class Shape>
  ModelledSum(const SumTask& task, Shape shape)
      : task_(task),
        real_(make_pair_sum(task, shape)),
        work_{slots_of(task, shape) * task.n * task.n,
              slots_of(task, shape) * interactions_of_a_thread(task, shape)} {}

  int slab_count() const override { return real_->slab_count(); }

  Slabs enqueue(const SumInput& input, DeviceSpan<double> storage) const override {
    if (card().idle) return real_->enqueue(input, storage);
    const standin::Inside inside;
    const std::uint64_t before = card().launches;
    Slabs slabs;
    model::without_running([&] { slabs = real_->enqueue(input, storage); });
    const auto launches = static_cast<double>(card().launches - before);
    kernel_times().sums +=
        launches * model::seconds_of({work_.slots / launches, work_.slowest_thread});

    if (task_.law == Law::smooth) {
      const std::vector<Vec3> forces = shell_forces(input, HUGE_VAL, task_.precision);
      return deliver(as_doubles(forces), slabs);
    }
    const Particles stars = stars_of(input);
    const Gravity gravity = gravity_of(input, task_.law, task_.precision);
    std::vector<double> values(stars.size() * components_of(task_.law));
    cpu::make_pair_sum(stars, gravity, task_.law, {})->evaluate(stars.position, values);
    return deliver(values, slabs);
  }

 private:
  SumTask task_;
  std::unique_ptr<PairSum> real_;
  standin::KernelWork work_;
};

}  // namespace

std::unique_ptr<PairSum> make_modelled_pair_sum(const SumTask& task, SymmetricShape shape) {
  return std::make_unique<ModelledSum>(task, shape);
}

std::unique_ptr<PairSum> make_modelled_pair_sum(const SumTask& task, OneSidedShape shape) {
  return std::make_unique<ModelledSum>(task, shape);
}

Slabs enqueue_modelled_inner_shell(const SumInput& input, const InnerShell& shell,
                                   DeviceSpan<double> storage, DeviceArray<char>& scratch) {
  static std::map<double, model::SampledKernels> by_radius;
  const auto enqueue = [&] { return enqueue_inner_shell(input, shell, storage, scratch); };
  if (card().idle) return enqueue();
  const standin::Inside inside;
  const double outer_radius = shell.outer_radius / input.units.length;
  kernel_times().sums += by_radius[outer_radius].seconds_of(enqueue);

  const std::vector<Vec3> forces = shell_forces(input, shell.outer_radius, shell.precision);
  return deliver(as_doubles(forces),
                 {storage, forces.size(), inner_shell_slab_count(static_cast<int>(forces.size()))});
}

}  // namespace kickdrift::gpu
