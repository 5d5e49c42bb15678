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
      for (const Gravity& gravity : every_gravity()) {
        const auto backend = make_backend({}, stars, gravity);
        check_forces(*backend, stars, 60);
        if (gravity.precision == Precision::fp32) check_potentials(*backend, stars);
      }
    }
  });
}

TEST_CASE("at N = 4096, close pairs included, double is right to 1e-14 and mixed to 5e-6") {
  Particles stars = trial_cluster(4096);
  add_close_pairs(stars, 1e-5);
  std::vector<Vec3> expected;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    expected.push_back(reference_force(stars, {}, i).acceleration);
  }
  const auto largest_error = [&](Precision precision) {
    const std::vector<Vec3> forces = forces_of(*make_backend({}, stars, {.precision = precision}));
    double largest = 0;
    for (std::size_t i = 0; i < stars.size(); ++i) {
      const double error = norm(forces[i] - expected[i]) / norm(expected[i]);
      if (!(error <= largest) && !std::isnan(largest)) largest = error;
    }
    return largest;
  };
  on_every_instruction_set([&] {
    CHECK(largest_error(Precision::fp64) < 1e-14);
    CHECK(largest_error(Precision::mixed) < 5e-6);
  });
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
