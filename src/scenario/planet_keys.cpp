#include "scenario/planet_keys.hpp"

#include <fmt/core.h>

#include "core/limits.hpp"
#include "core/planets.hpp"

namespace kickdrift {
namespace {

/// One value, or a list of two. They are bare numbers unless they have a `measure`.
Range read_range(const Section& planets, std::string_view name, const Measure* measure) {
  const std::vector<double> ends = planets.sizes(name, measure);
  if (ends.empty() || ends.size() > 2 || ends.front() > ends.back() || ends.front() < 0) {
    planets.refuse(name, "must be a value or a rising pair of them, and cannot be negative");
  }
  return {ends.front(), ends.back()};
}

}  // namespace

void read_planets(Section planets, ClusterModel& model) {
  if (!planets.exists()) return;
  const bool physical = model.is_physical();
  const PlanetPopulation population{
      read_range(planets, "fraction", nullptr),
      read_range(planets, "mass", physical ? &measures::mass : nullptr),
      read_range(planets, "semi_major_axis", physical ? &measures::length : nullptr),
      read_range(planets.fallback("eccentricity", {0.0}), "eccentricity", nullptr)};
  if (population.fraction.max > 1) planets.refuse("fraction", "must be from 0 to 1");
  if (population.eccentricity.max >= 1) planets.refuse("eccentricity", "must be below 1");
  if (population.semi_major_axis.min == 0) planets.refuse("semi_major_axis", "must be positive");
  if (population.mass.min == 0 && population.mass.max > 0) {
    planets.refuse("mass", "a range is uniform in the logarithm, so it cannot start at 0");
  }
  if (std::ranges::count(model.components, planets_name, &Component::name) > 0) {
    planets.refuse("", "a [[cluster.component]] has taken the name planets");
  }
  model.planets = population;
  if (model.count() > limits::stars) {
    planets.refuse("fraction",
                   fmt::format("that makes more bodies than the limit of {}", limits::stars));
  }
}

}  // namespace kickdrift
