#include "dynamics/guard.hpp"

#include "dynamics/monitor.hpp"
#include "encounters/support.hpp"

namespace kickdrift::encounters {

namespace {

/// The halvings of each accepted interval, if one at the whole step errs by `errors[k]` and the
/// method is of fourth order. The tolerance is 1.
std::vector<int> halvings_through(const std::vector<double>& errors, int& passes) {
  std::vector<int> accepted;
  int halvings = 0;
  for (passes = 0; accepted.size() < errors.size(); ++passes) {
    const double error = errors[accepted.size()] / std::pow(16, halvings);
    const Verdict verdict = judge(error, 3, 1, halvings);
    if (verdict.outcome != Verdict::Outcome::repeat) accepted.push_back(halvings);
    halvings = verdict.halvings;
  }
  return accepted;
}

State thousand_stars() {
  State state;
  for (int k = 0; k < 1000; ++k) state.stars.add(1, {}, {});
  return state;
}

}  // namespace

TEST_CASE("the guard finds the longest step that holds the tolerance, and wastes no pass on it") {
  int passes = 0;
  // 1000 / 16^3 is under 1, and 1000 / 16^2 is not.
  CHECK(halvings_through({0.5, 1000, -1000, 1000, 0, 0, 0, 0}, passes) ==
        std::vector{0, 3, 3, 3, 3, 2, 1, 0});
  CHECK(passes == 8 + 3);
}

TEST_CASE("the guard gives up on an error that no step cures") {
  int passes = 0;
  CHECK(halvings_through({std::nan("")}, passes) == std::vector{most_halvings});
}

TEST_CASE("the guard accepts one tolerance, and no more") {
  CHECK(judge(-0.99, 3, 1, 0).outcome == Verdict::Outcome::accept);
  CHECK(judge(-1.01, 3, 1, 0).outcome == Verdict::Outcome::repeat);
}

TEST_CASE("the guard does not chase the rounding of a large energy") {
  CHECK(judge(1e-6, 1e9, 1e-9, 0).outcome == Verdict::Outcome::accept);
}

TEST_CASE("the guard's energy sees every digit of a tight pair, and the external field") {
  Particles stars;
  stars.add(1, {3, 2, 1}, {0.1, 0, 0});
  stars.add(0.5, {-1, 0, 0}, {0, 0.2, 0});
  split_star(stars, 0, 0.4, 1.1e-11, 0.3);
  stars.origin = {{5, 0, 0}, {0, 1, 0}};
  const Gravity gravity{.field = {Harmonic{0.5}}};
  std::vector<double> potential = usable_backends().front().make(stars, gravity)->potentials();
  const double expected = exact_energy(stars, gravity);
  CHECK(std::abs(total_energy(stars, potential, gravity.field).total / expected - 1) > 1e-8);
  refine_potentials(stars, std::vector<RowPair>{{0, 2}}, gravity, potential);
  CHECK(std::abs(total_energy(stars, potential, gravity.field).total / expected - 1) < 1e-14);
}

TEST_CASE("a tenfold slowdown is reported with its stars, and again only when far worse") {
  Monitor monitor;
  const auto warnings_after = [&](double work_per_step) {
    const State state = thousand_stars();
    monitor.begin_pass(state);
    for (int step = 0; step < 16; ++step)
      monitor.note_step(2.5, {work_per_step, {1, 17, 23}}, {}, state.stars);
    return monitor.take_warnings();
  };
  CHECK(warnings_after(1e6).empty());
  const std::vector<std::string> slow = warnings_after(2e7);
  REQUIRE(slow.size() == 1);
  CHECK(slow[0].find("stars 17 and 23") != std::string::npos);
  CHECK(warnings_after(2e7).empty());
  CHECK(warnings_after(2e8).size() == 1);
}

TEST_CASE("errors that could not be cured are reported without flooding, and a worse one at once") {
  Monitor monitor;
  for (int interval = 0; interval < 1000; ++interval) monitor.note_uncured(interval, 2e-6, 1e-6);
  CHECK(monitor.take_warnings().size() == 10);
  monitor.note_uncured(1000, 1e-3, 1e-6);
  const std::vector<std::string> worse = monitor.take_warnings();
  REQUIRE(worse.size() == 1);
  CHECK(worse[0].find("1.0e-03") != std::string::npos);
  CHECK(worse[0].find("1001 times") != std::string::npos);
}

}  // namespace kickdrift::encounters
