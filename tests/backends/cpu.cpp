#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "backends/support.hpp"
#include "kernels/cpu/tile_kernel.hpp"

namespace kickdrift {
namespace {

template <class Test>
void on_every_instruction_set(const Test& test) {
  for (const std::int64_t set : cpu::instruction_sets()) {
    cpu::use_instruction_set(set);
    INFO(cpu::instruction_set());
    test();
  }
  cpu::use_instruction_set(0);
}

}  // namespace

TEST_CASE("every instruction set matches the reference") {
  on_every_instruction_set([] {
    for (const std::size_t n : {1, 2, 3, 15, 16, 17, 33, 399, 400, 1000}) {
      const Particles stars = uneven_trial_cluster(n);
      for (const ForceLaw& law : every_law()) check_forces({}, stars, law, 60);
      for (const Gravity& gravity : every_gravity()) {
        if (gravity.precision == Precision::fp32)
          check_potentials(*make_backend({}, stars, gravity), stars);
      }
    }
  });
}

TEST_CASE("every instruction set keeps the promised accuracy") {
  on_every_instruction_set([] { check_promised_accuracy({}); });
}

TEST_CASE("a sum that takes several rounds matches the reference") {
  const Particles stars = uneven_trial_cluster(20'001);
  check_forces(*make_backend({}, stars, {.precision = Precision::mixed}), stars, 100);
}

TEST_CASE("any number of threads gives the same bits") {
  const tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, 8);
  for (const std::size_t n : {500, 4100}) {
    const Particles stars = uneven_trial_cluster(n);
    for (const Precision precision : precisions) {
      const auto run = [&](int threads) {
        return tbb::task_arena(threads).execute([&] {
          const auto backend =
              make_backend({}, stars, {.precision = precision, .field = {Harmonic{1}}});
          return std::pair(forces_of(*backend), backend->potentials());
        });
      };
      const auto alone = run(1);
      for (const int threads : {2, 3, 8}) CHECK((run(threads) == alone));
    }
  }
}

TEST_CASE("memory is linear in N") {
  const auto bytes = [](std::size_t n) {
    return make_backend({}, trial_cluster(n), {})->memory_bytes();
  };
  CHECK(bytes(1U << 18U) < 500U << 18U);
}

}  // namespace kickdrift
