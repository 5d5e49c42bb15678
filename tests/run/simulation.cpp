#include "kickdrift/simulation.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

TEST_CASE("a Simulation hands over the guard's warnings, once") {
  kickdrift::Simulation simulation(
      "core-collapse", {"cluster.n=20", "run.end=0.1", "output=default", "gravity.precision=single",
                        "run.tolerance=1e-13"});
  CHECK(simulation.advance());
  const std::vector<std::string> warnings = simulation.take_warnings();
  REQUIRE(!warnings.empty());
  CHECK(warnings.back().find("even at the shortest step") != std::string::npos);
  CHECK(simulation.take_warnings().empty());
}

TEST_CASE("a Simulation is built star by star, edited and paused") {
  using namespace kickdrift;
  Particles sun;
  sun.add(1, {}, {});
  Simulation simulation(sun, Units::nbody, {}, {.backend = "cpu", .threads = 1});
  Particles planet;
  planet.add(2, {4, 0, 0}, {});
  const Simulation::Ids ids = simulation.add(planet);
  REQUIRE(ids == Simulation::Ids{1});
  simulation.set_mass({3}, ids);
  simulation.move({{-3, 0, 0}}, ids);
  simulation.kick({{0, -1.5, 0}, {0, 0.5, 0}});  // A circle, with a period of pi.
  CHECK(simulation.diagnostics().at("exchanged_energy") == doctest::Approx(-1.5));

  CHECK(simulation.advance_to(std::numbers::pi / 2));
  CHECK(norm(simulation.stars().separation(0, 1) - Vec3{-1, 0, 0}) < 1e-8);
  CHECK(simulation.potential().front() == doctest::Approx(-3));
  CHECK(simulation.bound() == std::vector{true, true});
  CHECK(simulation.stellar_types().empty());
  const Particles before = simulation.stars();
  CHECK_THROWS_AS(simulation.kick({{NAN, 0, 0}}, ids), InputError);
  CHECK_THROWS_AS(simulation.kick({{1, 0, 0}}), InputError);
  CHECK_THROWS_AS(simulation.advance_to(1), InputError);
  planet.velocity.clear();
  CHECK_THROWS_AS(simulation.add(planet), InputError);
  CHECK(simulation.stars() == before);

  simulation.remove(ids);
  const std::vector<LoggedEvent> events = simulation.events();
  CHECK(events.front().kind == "addition");
  CHECK(events.back().kind == "removal");
  CHECK(events.back().ids == ids);
  CHECK(events.back().values.at("mass") == 3);
}
