#include "run/field_trial.hpp"

#include <limits>

#include "run/run.hpp"

namespace kickdrift {
namespace {

constexpr std::string_view trial_in_galaxy = R"(
cluster = { model = "plummer", n = 40, total_mass = "1e3 Msun", half_mass_radius = "20 pc", orbit = { position = ["3 kpc", "1 kpc", "100 pc"], velocity = ["-50 km/s", "200 km/s", 0] } }
gravity = { softening = "1 pc", precision = "double" }
run = { integrator = "forward4", dt = "0.125 Myr", end = "1 Myr" }
output = { snapshot_every = "1 Myr", diagnostics_every = "1 Myr" }

[[field]]
kind = "mw2014"

[[field]]
kind = "bar"
pattern_speed = "40 km/s/kpc"
radius = "3.5 kpc"
strength = 0.015

[[field]]
kind = "spiral_arms"
pattern_speed = "22 km/s/kpc"
pitch_angle = "14 deg"
density = "0.02 Msun/pc3"
scale_radius = "7 kpc"
scale_height = "180 pc"
)";

Particles end_of_trial(Hardware hardware) {
  hardware.is_automatic = false;
  Run run(set_up(Document(trial_in_galaxy, "the trial"), hardware), hardware);
  run.advance(0);
  return run.advance(std::numeric_limits<std::uint64_t>::max()).value().sample.stars;
}

}  // namespace

double miss_in_galaxy(const Hardware& hardware) {
  const Particles found = end_of_trial(hardware);
  const Particles expected = end_of_trial({.team = hardware.team});
  double sum = 0;
  for (std::size_t i = 0; i < found.size(); ++i)
    sum += norm(found.position[i] - expected.position[i]);
  return sum / static_cast<double>(found.size());
}

}  // namespace kickdrift
