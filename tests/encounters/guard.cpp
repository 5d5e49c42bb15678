#include "dynamics/encounters/guard.hpp"

#include "dynamics/encounters/watch.hpp"
#include "encounters/support.hpp"

namespace kickdrift::encounters {

TEST_CASE("the guard halves the step, keeps it or doubles it by the error, and gives up at last") {
  using Outcome = Verdict::Outcome;
  const auto verdict = [](double error, int halvings) {
    const Verdict given = judge({-1, 3}, {-1 + error, 3}, 1e-6, halvings);
    return std::pair{given.outcome, given.halvings};
  };
  CHECK(verdict(-2e-6, 0) == std::pair{Outcome::repeat, 1});
  CHECK(verdict(5e-7, 2) == std::pair{Outcome::accept, 2});
  CHECK(verdict(5e-8, 2) == std::pair{Outcome::accept, 1});
  CHECK(verdict(0, 0) == std::pair{Outcome::accept, 0});
  CHECK(verdict(2e-6, most_halvings) == std::pair{Outcome::give_up, most_halvings});
  CHECK(verdict(std::nan(""), 0) == std::pair{Outcome::repeat, 1});
}

TEST_CASE("the guard does not chase the rounding of a large energy") {
  CHECK(judge({1e9, 1e9}, {1e9 + 1e-6, 1e9}, 1e-9, 0).outcome == Verdict::Outcome::accept);
}

TEST_CASE("the guard's energy sees every digit of a tight pair, and the external field") {
  Particles stars;
  stars.add(1, {3, 2, 1}, {0.1, 0, 0});
  stars.add(0.5, {-1, 0, 0}, {0, 0.2, 0});
  split_star(stars, 0, 0.4, 1.1e-11, 0.3);
  stars.origin = {{5, 0, 0}, {0, 1, 0}};
  const Gravity gravity{.field = {Harmonic{0.5}}};
  const std::vector<double> potential =
      usable_backends().front().make(stars, gravity)->potentials();
  const double expected = exact_energy(stars, gravity);
  CHECK(std::abs(total_energy({stars, {{0, 2}}}, potential, gravity).total / expected - 1) < 1e-14);
  CHECK(std::abs(total_energy({stars, {}}, potential, gravity).total / expected - 1) > 1e-8);
}

TEST_CASE("a tenfold slowdown is reported with its stars, and again only when far worse") {
  Watch watch(1000, 32);
  const auto warnings_after = [&](std::uint64_t work_per_step) {
    watch.begin_pass(0);
    for (int step = 0; step < 32; ++step) watch.note_step(2.5, {work_per_step, {1, 17, 23}}, {});
    return watch.take_warnings();
  };
  CHECK(warnings_after(40'000).empty());
  const std::vector<std::string> slow = warnings_after(800'000);
  REQUIRE(slow.size() == 1);
  CHECK(slow[0].find("stars 17 and 23") != std::string::npos);
  CHECK(warnings_after(800'000).empty());
  CHECK(warnings_after(8'000'000).size() == 1);
}

TEST_CASE("errors that could not be cured are reported without flooding, and a worse one at once") {
  Watch watch(1000, 32);
  for (int interval = 0; interval < 1000; ++interval) watch.note_uncured(interval, 2e-6, 1e-6);
  CHECK(watch.take_warnings().size() == 10);
  watch.note_uncured(1000, 1e-3, 1e-6);
  const std::vector<std::string> worse = watch.take_warnings();
  REQUIRE(worse.size() == 1);
  CHECK(worse[0].find("1.0e-03") != std::string::npos);
  CHECK(worse[0].find("1001 times") != std::string::npos);
}

}  // namespace kickdrift::encounters
