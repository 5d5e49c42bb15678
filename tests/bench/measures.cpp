// `check` and `bench` must notice a back end that is wrong. tests/cli tries the sound one.
#include <doctest/doctest.h>

#include <map>

#include "bench/timing.hpp"
#include "check/checks.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift {
namespace {

/// Spoils every sum that passes through it, by a factor that grows by `creep` each time.
struct Saboteur final : Team {
  Saboteur(double first_factor, double each_time) : factor(first_factor), creep(each_time) {}

  void sum(std::span<double> values) override {
    factor += creep;
    for (double& value : values) value *= factor;
  }

  double factor;
  double creep;
};

std::map<std::string, bool> verdicts_with(double factor, double creep) {
  std::map<std::string, bool> passed;
  run_checks({.team = std::make_shared<Saboteur>(factor, creep)},
             [&](const Finding& finding) { passed[finding.subject] = finding.passed(); });
  return passed;
}

}  // namespace

TEST_CASE("check fails sums that are too strong by a part in a thousand") {
  const auto passed = verdicts_with(1.001, 0);
  for (const std::string precision : {"double", "mixed", "single"}) {
    CHECK_FALSE(passed.at(precision + " forces"));
    CHECK_FALSE(passed.at(precision + " orbit"));
    CHECK(passed.at(precision + " repeats"));
  }
  CHECK_FALSE(passed.at("potentials"));
}

TEST_CASE("check fails sums that differ from one time to the next") {
  const auto passed = verdicts_with(1, 1e-13);
  CHECK_FALSE(passed.at("single repeats"));
  CHECK(passed.at("single forces"));
}

TEST_CASE("bench refuses to time a wrong kernel") {
  for (const std::string integrator : {"leapfrog", "nested"}) {
    BenchPlan plan;
    plan.hardware.team = std::make_shared<Saboteur>(1.001, 0);
    plan.sizes.push_back(64);
    plan.integrators.push_back(integrator);
    const auto only_baselines = [](const BenchRow& row) { CHECK(row.is_baseline); };
    CHECK_THROWS_AS(run_benchmark(plan, only_baselines), AccuracyError);
  }
}

TEST_CASE("a spread has the median and the extremes") {
  const Spread odd = spread_of({5, 1, 2});
  CHECK(odd.median == 2);
  CHECK(odd.min == 1);
  CHECK(odd.max == 5);
  CHECK(spread_of({4, 9, 1, 2}).median == 3);
}

}  // namespace kickdrift
