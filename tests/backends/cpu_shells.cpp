// The sums over shells, against plain loops.
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "backends/support.hpp"
#include "check/nested_trial.hpp"
#include "kernels/cpu/tile_kernel.hpp"

namespace kickdrift {

TEST_CASE("the shells are right on every instruction set") {
  for (const std::int64_t set : cpu::instruction_sets()) {
    cpu::use_instruction_set(set);
    for (const Precision precision : precisions) {
      INFO(cpu::instruction_set(), ", ", name_of(precision));
      const Particles stars = uneven_trial_cluster(precision == Precision::fp32 ? 1037 : 531);
      CHECK(shell_error(*make_backend({}, stars, {}), stars, precision, 0.05) <
            largest_shell_error(precision));
    }
  }
  cpu::use_instruction_set(0);
}

TEST_CASE("sums over shells leave no net force, and have the same bits on any number of threads") {
  const Particles stars = uneven_trial_cluster(3000);
  const auto on_threads = [&](int threads) {
    const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, threads);
    return tbb::task_arena(threads).execute([&] {
      return forces_under({}, stars, {{.precision = Precision::fp32}, trial_shells[1]});
    });
  };
  const std::vector<Vec3> forces = on_threads(1);
  CHECK((forces == on_threads(3)));
  Vec3 net;
  for (std::size_t i = 0; i < stars.size(); ++i) net += stars.mass[i] * forces[i];
  CHECK(norm(net) < 1e-15);
}

}  // namespace kickdrift
