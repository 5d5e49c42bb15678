// What only the stand-in can show: the order of threads, the traffic with the card, and its faults.
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <functional>
#include <future>

#include "as_cpp/device_words.hpp"
#include "backends/shapes.hpp"
#include "check/nested_trial.hpp"
#include "core/limits.hpp"
#include "dynamics/ladder/nested.hpp"
#include "kernels/cuda/pair_sum.cuh"
#include "kernels/hilbert_curve.hpp"
#include "kickdrift/error.hpp"
#include "run/live_run.hpp"
#include "scenario/built_in.hpp"
#include "standin/standin.hpp"

namespace kickdrift {
namespace {

using doctest::Contains;
using standin::card;

/// Gives each test a new card.
struct FreshCard {
  FreshCard() { card() = {}; }
  FreshCard(const FreshCard&) = delete;
  ~FreshCard() { card() = {}; }

  Hardware cuda{Processor::cuda};
};

Particles stars_on_a_line(std::size_t n) {
  Particles stars;
  for (std::size_t i = 0; i < n; ++i) stars.add(1, {static_cast<double>(i), 0, 0}, {});
  return stars;
}

}  // namespace

TEST_CASE_FIXTURE(FreshCard, "the order of blocks and warps changes no bit") {
  for (const ShapeCase& each : shape_cases()) {
    if (each.law.gravity.softening > 0 || each.law.shell) continue;
    INFO(name_of(each.shape), ", ", label(each.law), ", N = ", each.n);
    cuda.shape = each.shape;
    const auto backend = make_backend(cuda, uneven_trial_cluster(each.n), each.law.gravity);
    card().reversed = 0;
    const std::vector<Vec3> forwards = forces_of(*backend);
    card().reversed = 1;
    CHECK((forces_of(*backend) == forwards));
  }
}

TEST_CASE_FIXTURE(FreshCard, "nor does it change the force of a shell") {
  const auto forces = [&] {
    return forces_under(cuda, uneven_trial_cluster(531),
                        {{.precision = Precision::fp32}, trial_shells[1]});
  };
  const std::vector<Vec3> forwards = forces();
  card().reversed = 1;
  CHECK((forces() == forwards));
}

TEST_CASE("Hilbert's curve goes from each cell of a grid to a neighbour") {
  const std::array places{-3.0, -0.3, 0.0, 3.0};  // One in each quarter of an axis.
  std::map<std::uint32_t, Vec3> cell_by_key;
  for (std::size_t k = 0; k < 64; ++k) {
    std::uint32_t cell[]{hilbert_cell(places[k % 4]), hilbert_cell(places[k / 4 % 4]),
                         hilbert_cell(places[k / 16])};
    cell_by_key[hilbert_key(cell)] = {double(k % 4), double(k / 4 % 4), double(k / 16 % 4)};
  }
  REQUIRE(cell_by_key.size() == 64);
  for (auto one = cell_by_key.begin(), next = std::next(one); next != cell_by_key.end();
       one = next++) {
    CHECK(norm(next->second - one->second) == 1);
  }
}

TEST_CASE_FIXTURE(FreshCard, "a sum or a search is one copy each way and one wait") {
  const Particles stars = uneven_trial_cluster(300);
  const std::vector<double> reach(stars.size(), 0.1);
  const Field field{Harmonic{1}};
  const FieldView view{field, {}};
  const auto backend = make_backend(cuda, stars, {});
  const auto sums = backend->shell_sums(Precision::fp32);
  std::vector<Vec3> forces(stars.size());
  std::vector<RowPair> pairs;
  const auto load = [&] { sums->load(stars.mass, stars.position); };
  const auto search = [&] { sums->find_pairs(stars.position, stars.velocity, reach, 0.1, pairs); };
  const auto sum = [&](Shell shell, const FieldView* pull) {
    return [&, shell, pull] { sums->sum(shell, pull, stars.position, forces); };
  };
  constexpr std::uint64_t sort = 4;  // So few stars are one tile of it.
  const std::vector<std::pair<std::function<void()>, std::uint64_t>> launches_of_calls{
      {load, 0},
      {sum({}, nullptr), 0},
      {sum(trial_shells[0], &view), 2},
      {search, sort + 2},
      {sum(trial_shells[1], nullptr), 3},
      {search, 2},
      {load, 0},
      {sum(trial_shells[2], nullptr), sort + 3}};
  for (const auto& each : launches_of_calls) each.first();  // Arrays grow.
  for (const auto& [call, launches] : launches_of_calls) {
    card() = {};
    call();
    CHECK(card().launches == launches);
    CHECK(card().synchronisations == (launches > 0 ? 1 : 0));
    CHECK(card().copies == (launches > 0 ? 2 : 0));
    CHECK(card().allocations == 0);
  }
}

TEST_CASE_FIXTURE(FreshCard, "a nested step keeps to its waits and launches") {
  struct Budget {
    double binary_fraction;
    int dense_rungs;
    double waits;
    double launches;
    double copies;
  };
  for (const Budget budget : {Budget{0, 1, 3.3, 15.6, 7.2}, Budget{0.5, 1, 4.2, 19.1, 8.7},
                              Budget{0, 2, 13.2, 37.3, 26.3}}) {
    INFO("binaries: ", budget.binary_fraction, ", dense rungs: ", budget.dense_rungs);
    constexpr double dt = 1.0 / 128;
    constexpr int steps = 8;
    const Particles stars =
        trial_cluster_with_binaries(budget.dense_rungs == 1 ? 180 : 100, budget.binary_fraction);
    const auto backend = make_backend(cuda, stars, {.precision = Precision::fp32});
    ladder::Nested method(*backend,
                          {.dt = dt, .split_radius = 0.2, .tolerance = 1e-6, .energy_scale = 0.25});
    State state = method.first_state(stars);
    state.tuning.dense_rungs = budget.dense_rungs;
    state.tuning.length = state.tuning.mass = state.tuning.speed = 1;
    method.regroup(state);
    for (int pass = 0; pass < 2; ++pass) {  // In the first, arrays grow.
      card() = {};
      method.enter(state);
      for (int step = 0; step < steps; ++step) method.step(dt, state, /*may_stop=*/false);
    }
    CHECK(card().synchronisations <= budget.waits * steps);
    CHECK(card().launches <= budget.launches * steps);
    CHECK(card().copies <= budget.copies * steps);
    CHECK(card().allocations == 0);
  }
}

TEST_CASE_FIXTURE(FreshCard, "in short steps the bodies stay on the card") {
  constexpr double dt = 1.0 / 1024;
  const Particles stars = trial_cluster(600);
  const auto backend = make_backend(cuda, stars, {.precision = Precision::fp32});
  ladder::Nested method(*backend,
                        {.dt = dt, .split_radius = 0.01, .tolerance = 1e-6, .energy_scale = 0.25});
  State state = method.first_state(stars);
  state.tuning.length = state.tuning.mass = state.tuning.speed = 1;
  method.enter(state);
  method.step(dt, state, /*may_stop=*/false);
  card() = {};
  method.step(dt, state, /*may_stop=*/false);
  CHECK(card().synchronisations == 3);
  CHECK(card().copied_bytes < stars.size() * sizeof(Vec3));
}

TEST_CASE_FIXTURE(
    FreshCard, "runs on several threads share launches, and keep the bits that they have alone") {
  const auto evolve = [&](std::size_t n) {
    const Particles stars = trial_cluster_with_binaries(n, 0.2);
    return take_trial_steps(*make_backend(cuda, stars, {.precision = Precision::fp32}), stars, 1);
  };
  const std::array<std::size_t, 6> sizes{40, 50, 64, 70, 90, 130};
  std::vector<Particles> alone(sizes.size());
  std::ranges::transform(sizes, alone.begin(), evolve);

  int shared_launches = 0;
  card().on_kernel = [&](std::string_view kernel, const ptx::Counts& /*counts*/) {
    shared_launches += kernel.find("together") != std::string_view::npos ? 1 : 0;
  };
  std::vector<std::future<Particles>> together;
  together.reserve(sizes.size());
  for (const std::size_t n : sizes) together.push_back(std::async(std::launch::async, evolve, n));
  for (std::size_t k = 0; k < sizes.size(); ++k) CHECK(together[k].get() == alone[k]);
  CHECK(shared_launches > 0);
}

TEST_CASE_FIXTURE(FreshCard, "no launch of the classic kernel takes a large cluster whole") {
  card().idle = true;
  const gpu::Stream stream(cuda.device, /*is_shared=*/false);
  constexpr int n = 1 << 20;
  gpu::make_pair_sum({n}, classic_shape)->enqueue({{nullptr, n}, {nullptr, n}, {}}, {});
  CHECK(card().launches == 128);  // Of 2^33 pairs, which a card with slow doubles sums in 0.3 s.
}

TEST_CASE_FIXTURE(FreshCard, "a force evaluation is two launches, with no copy and no waiting") {
  card().idle = true;
  for (const std::size_t n : {1024, 16384}) {
    const auto backend = make_backend(cuda, trial_cluster(n),
                                      {.precision = Precision::fp32, .field = {Harmonic{1}}});
    backend->update_forces(0.1);
    const standin::Card before = card();
    leapfrog(*backend, 0.01, 10);
    backend->update_forces(0.1);
    CHECK(card().launches - before.launches == 2 * 11);
    CHECK(card().copies == before.copies);
    CHECK(card().synchronisations == before.synchronisations);
    CHECK(card().allocations == before.allocations);
  }
}

TEST_CASE_FIXTURE(FreshCard, "each back end keeps to its own stream, and waits for no other") {
  const Particles stars = trial_cluster(40);
  const auto one = make_backend(cuda, stars, {});
  const auto other = make_backend(cuda, stars, {});
  const auto stream_of = [](Backend& backend) {
    forces_of(backend);
    return card().last_stream;
  };
  cudaStream_t first = stream_of(*one);
  CHECK(first != nullptr);
  CHECK(stream_of(*other) != first);
  CHECK(std::async(std::launch::async, stream_of, std::ref(*one)).get() == first);

  // Once pinned memory is there, even a new back end holds up none.
  const auto short_member = [&] { take_trial_steps(*make_backend(cuda, stars, {}), stars, 1); };
  short_member();
  std::uint64_t kernels_run = 0;
  card() = {.on_kernel = [&](std::string_view, const ptx::Counts&) { ++kernels_run; }};
  one->update_forces();
  const std::uint64_t queued = card().launches;
  short_member();
  CHECK(card().holdups == 0);
  kernels_run = 0;
  one->synchronize();
  CHECK(kernels_run == queued + 1);  // The last one totals the sum.
}

TEST_CASE_FIXTURE(FreshCard, "rough potentials take no doubles to speak of, and keep the energy") {
  const Particles stars = uneven_trial_cluster(thresholds::fewest_for_rough_potentials);
  const auto energy_of = [&](const std::vector<double>& potential) {
    return std::inner_product(potential.begin(), potential.end(), stars.mass.begin(), 0.0);
  };
  const double exact = energy_of(make_backend({}, stars, {})->potentials());
  for (const LaunchShape shape : {LaunchShape{SymmetricShape{2}}, {OneSidedShape{}}}) {
    ptx::Counts all;
    card().on_kernel = [&](std::string_view, const ptx::Counts& counts) {
      all.instructions += counts.instructions;
      all.fp64_operations += counts.fp64_operations;
    };
    cuda.shape = shape;
    CHECK(std::abs(energy_of(make_backend(cuda, stars, {})->rough_potentials()) / exact - 1) <
          1e-8);
    // A GeForce takes 64 times as long for one. The other shape is for a few thousand stars at
    // most.
    if (std::holds_alternative<SymmetricShape>(shape))
      CHECK(all.fp64_operations < all.instructions / 64);
  }
}

TEST_CASE_FIXTURE(FreshCard,
                  "a simulation goes on with the same bits after any failed allocation") {
  const Document scenario = open_scenario("plummer").with(std::vector<std::string>{
      "cluster.n=24", "gravity=default", "run.end=0.02", "output=default", "run.dt=0.01",
      "run.split_radius=0.3", "field={kind='harmonic',omega=1}"});
  const auto run_refusing = [&](std::uint64_t allocation) {
    card() = {.refused_allocation = allocation};
    std::optional<LiveRun> run;
    int errors = 0;
    const auto try_twice = [&](const std::function<void()>& work) {
      try {
        work();
      } catch (const MachineError& error) {
        ++errors;
        CHECK(std::string_view(error.what()).starts_with("the GPU"));
        work();
      }
    };
    try_twice([&] { run.emplace(scenario, Placement{.backend = "cuda", .threads = 1}); });
    try_twice([&] { run->advance_to(0.02, {}); });
    Snapshot added{.stars = stars_on_a_line(2)};  // More stars need larger arrays.
    added.stars.ids = run->new_ids(2);
    try_twice([&] { run->edit([&](const Editor& editor) { return editor.add(added); }); });
    try_twice([&] { run->advance_to(0.03, {}); });
    CHECK(errors == (allocation < card().allocations ? 1 : 0));
    return run->stars();
  };
  run_refusing(standin::Card::never);  // From now on the pinned memory is there.
  const Particles expected = run_refusing(standin::Card::never);
  for (std::uint64_t allocation = 0, count = card().allocations; allocation < count; ++allocation) {
    INFO("allocation ", allocation, " of ", count);
    CHECK(run_refusing(allocation) == expected);
  }
}

TEST_CASE_FIXTURE(FreshCard, "a simulation says why it has no GPU, unless it would not use one") {
  const auto warnings_of = [](int n) {
    const std::vector settings{fmt::format("cluster.n={}", n)};
    return LiveRun(open_scenario("plummer").with(settings), {}).take_warnings();
  };
  card().busy = 1;
  CHECK(warnings_of(100).empty());
  CHECK(warnings_of(300).at(0).starts_with("this runs on the CPU, as GPU 0"));
  card().driver_version = 0;
  CHECK(warnings_of(300).empty());
}

TEST_CASE_FIXTURE(FreshCard, "a process that is forked after the GPU was used is told to spawn") {
  REQUIRE_FALSE(why_unusable(cuda));
  const pid_t child = fork();
  if (child == 0) _exit(why_unusable(cuda).value_or("").find("spawn") == std::string::npos ? 1 : 0);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_CASE_FIXTURE(FreshCard, "a task on its own takes the card of its place on the node") {
  card().count = 4;
  setenv("SLURM_LOCALID", "6", /*replace=*/1);
  CHECK(first_usable_gpu() == 2);
  CHECK(first_usable_gpu(1) == 1);
  unsetenv("SLURM_LOCALID");
  CHECK(first_usable_gpu() == 0);
}

TEST_CASE_FIXTURE(FreshCard, "2^20 stars take under 250 MB") {
  card().idle = true;
  const auto backend = make_backend(cuda, stars_on_a_line(1U << 20U), {});
  leapfrog(*backend, 0.01, 1);
  backend->potentials();
  CHECK(backend->memory_bytes() < 250'000'000);
}

TEST_CASE_FIXTURE(FreshCard, "the largest cluster stays within the launch limits") {
  card().idle = true;
  const gpu::Stream stream(cuda.device, /*is_shared=*/false);
  constexpr int n = limits::stars;
  const gpu::SumInput input{{nullptr, n}, {nullptr, n}, {}};
  for (const Precision precision : precisions) {
    const auto shape = std::get<SymmetricShape>(default_shape(n, precision));
    const auto sum = gpu::make_pair_sum({n, Law::newton, precision}, shape);
    card().launches = 0;
    CHECK(sum->enqueue(input, {}).count == 2);
    CHECK(card().launches == n / tile_size(shape, precision) / 2 + 1);
  }
}

TEST_CASE_FIXTURE(FreshCard, "a cluster too large for the card is refused with both sizes") {
  card().memory_bytes = 500'000;
  CHECK_THROWS_WITH_AS(make_backend(cuda, trial_cluster(2000), {}),
                       "2000 stars need 1.0 MB on the GPU, but it has 0.5 MB free, of 0.5 MB",
                       MachineError);
}

TEST_CASE_FIXTURE(FreshCard, "the sums over shells ask for no less memory than they come to use") {
  const Particles stars = trial_cluster(2000);
  const auto backend = make_backend(cuda, stars, {.field = {Harmonic{1}}});
  const std::uint64_t used = [&] {
    const auto sums = backend->shell_sums(Precision::fp64);
    std::vector<Vec3> forces(stars.size());
    std::vector<RowPair> pairs;
    const FieldView view{backend->gravity().field, {}};
    sums->load(stars.mass, stars.position);
    sums->sum(trial_shells[1], &view, stars.position, forces);
    sums->find_pairs(stars.position, stars.velocity, std::vector(stars.size(), 0.05), 0.01, pairs);
    return sums->memory_bytes();
  }();
  card().memory_bytes = backend->memory_bytes() + used - 1;
  CHECK_THROWS_WITH_AS(first_forces(*backend, stars, trial_shells[0]), Contains("2000 stars need"),
                       MachineError);
}

TEST_CASE_FIXTURE(FreshCard, "a fault in any launch is reported before a result is") {
  const Particles stars = trial_cluster(10);
  for (const int launches : {0, 1, 2, 3}) {
    card() = {};
    const auto backend = make_backend(cuda, stars, {});
    card().fault_after = launches;
    const auto run = [&] {
      backend->update_forces();
      leapfrog(*backend, 0.01, 1);
      state_of(*backend, stars);
    };
    CHECK_THROWS_WITH_AS(run(), Contains("illegal memory access"), MachineError);
  }
}

TEST_CASE_FIXTURE(FreshCard, "so is one in a shell's sum") {
  const Particles stars = trial_cluster(10);
  for (const int launches : {0, 1, 4, 5, 6}) {
    card() = {};
    card().fault_after = launches;
    CHECK_THROWS_WITH_AS(forces_under(cuda, stars, {{}, trial_shells[1]}),
                         Contains("illegal memory access"), MachineError);
  }
}

TEST_CASE_FIXTURE(FreshCard, "an unusable card is explained in our own words") {
  CHECK_FALSE(why_unusable(cuda));
  CHECK(why_unusable({Processor::cuda, 3}) ==
        "there is no GPU 3: the driver shows 1, numbered from 0");
  card().compute_capability = 61;
  CHECK(why_unusable(cuda).value().c_str() == Contains("compute capability 6.1) cannot be used"));
  card().count = 0;
  CHECK(why_unusable(cuda) == "the NVIDIA driver shows no GPU");
  card().driver_version = 11040;
  CHECK(why_unusable(cuda).value().starts_with("the NVIDIA driver supports CUDA 11.4, but"));
  card().driver_version = 0;
  CHECK(cuda_device_count() == 0);
  CHECK_THROWS_WITH_AS(make_backend(cuda, trial_cluster(2), {}), "no NVIDIA driver is installed",
                       MachineError);
}

TEST_CASE_FIXTURE(FreshCard, "a card's peak follows from what it says of itself") {
  CHECK(describe(cuda).peak_fp32_flops.value() == doctest::Approx(67e12).epsilon(0.01));
  CHECK(describe(cuda).peak_fp64_flops.value() == doctest::Approx(33.5e12).epsilon(0.01));
  card() = {.compute_capability = 121, .slowness_of_doubles = 64};
  CHECK(describe(cuda).peak_fp64_flops.value() == doctest::Approx(67e12 / 64).epsilon(0.01));
}

}  // namespace kickdrift
