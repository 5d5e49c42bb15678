// The parallel loops against plain ones, and the ladder's crowds on threads and processes.
#include <doctest/doctest.h>
#include <tbb/global_control.h>

#include <barrier>
#include <future>
#include <random>

#include "check/nested_trial.hpp"
#include "check/trial_cluster.hpp"
#include "core/disjoint_sets.hpp"
#include "core/parallel_lists.hpp"
#include "kernels/backends.hpp"

namespace kickdrift {
namespace {

template <class Work>
auto with_threads(int threads, const Work& work) {
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, threads);
  return tbb::task_arena(threads).execute(work);
}

std::vector<std::uint32_t> random_numbers(std::size_t count, std::uint32_t end) {
  std::mt19937 random(count);
  std::vector<std::uint32_t> numbers(count);
  for (std::uint32_t& each : numbers) each = random() % end;
  return numbers;
}

/// Threads that stand for processes. Each has the whole of every sum, so only the crowds are
/// shared.
class CrowdSharer final : public Team {
 public:
  struct Table {
    explicit Table(int count) : parcels(count), all_there(count) {}
    std::vector<std::vector<std::byte>> parcels;
    std::barrier<> all_there;
  };

  CrowdSharer(Table& table, int index) : table_(table), index_(index) {}

  Share share() const override { return {index_, static_cast<int>(table_.parcels.size())}; }

  void concatenate(std::vector<std::byte>& bytes) override {
    sent += bytes.size();
    table_.parcels[index_] = std::exchange(bytes, {});
    table_.all_there.arrive_and_wait();
    for (const auto& each : table_.parcels) bytes.insert(bytes.end(), each.begin(), each.end());
    table_.all_there.arrive_and_wait();
  }

  std::size_t sent = 0;

 private:
  Table& table_;
  int index_;
};

/// A back end of a `team` whose sums are those of a process on its own.
class WholeSums final : public Backend {
 public:
  WholeSums(const Particles& stars, const Gravity& gravity, std::shared_ptr<Team> team)
      : Backend(gravity, std::move(team)), alone_(make_backend({}, stars, gravity)) {}

  std::unique_ptr<ShellSums> shell_sums(Precision precision) override {
    return alone_->shell_sums(precision);
  }
  std::vector<Vec3> accelerations() override { return {}; }
  std::vector<double> potentials() override { return {}; }
  std::uint64_t memory_bytes() const override { return 0; }

 private:
  void kick_stars(double /*dt*/) override {}
  void drift_stars(double /*dt*/) override {}
  std::span<const FieldPower> update_star_forces(const FieldView& /*view*/,
                                                 double /*displacement*/) override {
    return {};
  }
  void plan(const Particles& /*stars*/) override {}
  void upload_stars(const Particles& /*stars*/) override {}
  void download_stars(Particles& /*stars*/) override {}

  std::unique_ptr<Backend> alone_;
};

}  // namespace

TEST_CASE("parallel lists and sums are those of plain loops") {
  for (const std::size_t count : {0, 7, 5000}) {
    const std::vector<std::uint32_t> to = random_numbers(count, 97);
    std::vector<std::size_t> listed{42};
    std::vector<std::vector<std::size_t>> dealt(3);
    std::vector<double> sums(97);
    for (std::size_t k = 0; k < count; ++k) {
      if (to[k] < 30) listed.push_back(k);
      if (to[k] < 90) dealt[to[k] % 3].push_back(k);
      sums[to[k]] += 1.0 / (k + 1);
    }
    with_threads(3, [&] {
      std::vector<std::size_t> list{42, 43};
      const auto find = [&](std::size_t k, std::vector<std::size_t>& found) {
        if (to[k] < 30) found.push_back(k);
      };
      Collector<std::size_t>().collect(count, 16, list, find, /*kept=*/1);
      CHECK(list == listed);

      Collector<std::size_t>().collect_where(
          count, 16, list, [&](std::size_t k) { return to[k] < 30; },
          [](std::size_t k, std::vector<std::size_t>& found) { found.push_back(k); });
      CHECK(list == std::vector(listed.begin() + 1, listed.end()));

      Partition partition;
      partition.count(count, 16, 3,
                      [&](std::size_t k) { return to[k] < 90 ? to[k] % 3 : Partition::dropped; });
      std::vector<std::vector<std::size_t>> lists;
      for (std::size_t k = 0; k < 3; ++k) lists.emplace_back(partition.size_of(k));
      partition.place(
          [&](std::size_t k, std::size_t own, std::size_t place) { lists[own][place] = k; });
      CHECK(lists == dealt);

      std::vector<double> totals(97);
      const auto send = [&](std::size_t first, std::size_t end, const auto& post) {
        for (std::size_t k = first; k < end; ++k) post(to[k], 1.0 / (k + 1));
      };
      Scatter<double>().run(count, 16, 97, send,
                            [&](std::uint32_t k, double term) { totals[k] += term; });
      CHECK(totals == sums);
    });
  }
}

TEST_CASE("sets that threads join at once are named by their least members") {
  constexpr std::uint32_t count = 20'000;
  const std::vector<std::uint32_t> ends = random_numbers(count, count);
  const auto heads_on = [&](int threads) {
    DisjointSets sets;
    sets.reset(count);
    with_threads(threads, [&] {
      for_each_index(count / 2, 8, [&](std::size_t k) { sets.join(ends[2 * k], ends[2 * k + 1]); });
    });
    std::vector<std::uint32_t> heads(count);
    for (std::uint32_t k = 0; k < count; ++k) heads[k] = sets.find(k);
    return heads;
  };
  std::vector<std::uint32_t> least(count);
  std::iota(least.begin(), least.end(), 0);
  for (bool has_fallen = true; std::exchange(has_fallen, false);) {
    for (std::size_t k = 0; k < count; ++k) {
      if (least[ends[k ^ 1U]] >= least[ends[k]]) continue;
      least[ends[k]] = least[ends[k ^ 1U]];
      has_fallen = true;
    }
  }
  CHECK(heads_on(4) == least);
}

TEST_CASE("the critical path takes the longest piece of each loop, and of the loops within it") {
  const auto spend = [](double seconds) {
    for (const double end = thread_seconds() + seconds; thread_seconds() < end;) continue;
  };
  CriticalPath path;
  spend(0.01);
  for_each_in_turn(2, [&](std::size_t k) {
    spend(k == 0 ? 0.02 : 0.01);
    if (k == 1) for_each_index(4, 1, [&](std::size_t /*piece*/) { spend(0.02); });
  });
  const WorkAndSpan found = path.so_far();
  CHECK(found.work == doctest::Approx(0.12).epsilon(0.1).scale(0));
  CHECK(found.span == doctest::Approx(0.04).epsilon(0.2).scale(0));
}

TEST_CASE("crowds give the same bits on any number of threads, and shared among processes") {
  const Particles stars = trial_cluster_with_binaries(2000, 0.3);
  const Gravity gravity{.precision = Precision::fp32};
  const auto run = [&](const std::shared_ptr<Team>& team) {
    WholeSums backend(stars, gravity, team);
    return take_trial_steps(backend, stars, 1);
  };
  const auto alone = [&] { return run(std::make_shared<Team>()); };
  const Particles expected = with_threads(1, alone);
  CHECK(with_threads(4, alone) == expected);

  CrowdSharer::Table table(2);
  const auto first = std::make_shared<CrowdSharer>(table, 0);
  const auto second = std::make_shared<CrowdSharer>(table, 1);
  auto other = std::async(std::launch::async, run, second);
  CHECK(run(first) == expected);
  CHECK(other.get() == expected);
  CHECK(std::min(first->sent, second->sent) > 100'000);
}

}  // namespace kickdrift
