#include "models/planets.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/planets.hpp"
#include "core/two_sum.hpp"
#include "models/binary_orbits.hpp"

namespace kickdrift {
namespace {

struct Planet {
  double mass = 0;
  Elements orbit;
  std::size_t host = 0;

  double apocentre() const { return orbit.semi_major_axis * (1 + orbit.eccentricity); }
};

double log_uniform(Range range, Random& random) {
  const double u = random.uniform();
  return range.min == range.max ? range.min : range.min * std::pow(range.max / range.min, u);
}

/// From the widest orbit down, each planet takes any free star that can hold it. So the orbits keep
/// their distribution, and it is the hosts that give way. Returns how many found none.
std::size_t choose_hosts(std::vector<Planet>& planets, std::span<const double> room,
                         Random& random) {
  std::ranges::stable_sort(planets, std::greater(), &Planet::apocentre);
  std::vector<std::size_t> by_room(room.size());
  std::iota(by_room.begin(), by_room.end(), 0);
  std::ranges::stable_sort(by_room, std::greater(), [&](std::size_t row) { return room[row]; });
  std::size_t taken = 0;
  std::size_t roomy = 0;
  for (Planet& planet : planets) {
    while (roomy < room.size() && room[by_room[roomy]] > planet.apocentre()) ++roomy;
    if (taken == roomy) continue;
    std::swap(by_room[taken], by_room[taken + random.below(roomy - taken)]);
    planet.host = by_room[taken++];
  }
  std::ranges::stable_sort(planets, {}, &Planet::host);
  return planets.size() - taken;
}

}  // namespace

double widest_stable_orbit(double mass, double companion, double semi_major_axis,
                           double eccentricity) {
  // The fit was made for mu up to 0.9 and e up to 0.8. Beyond, it shrinks as a Hill radius does.
  const double share = mass / (mass + companion);
  const double mu = std::min(1 - share, 0.9);
  const double e = std::min(eccentricity, 0.8);
  const double fit =
      0.464 - 0.380 * mu - 0.631 * e + 0.586 * mu * e + 0.150 * e * e - 0.198 * mu * e * e;
  return fit * semi_major_axis * (1 - eccentricity) / (1 - e) * std::cbrt(share / (1 - mu));
}

std::size_t add_planets(Particles& stars, const ClusterModel& model, std::span<const double> room,
                        double gravitational_constant) {
  const PlanetPopulation& population = model.planets.value();
  Random random(model.seed, Random::Stream::planets);
  const double fraction = random.uniform(population.fraction.min, population.fraction.max);
  std::vector<Planet> planets(std::llround(fraction * static_cast<double>(model.n)));
  for (Planet& planet : planets) {
    planet = {log_uniform(population.mass, random),
              {log_uniform(population.semi_major_axis, random),
               random.uniform(population.eccentricity.min, population.eccentricity.max)}};
  }
  if (const std::size_t homeless = choose_hosts(planets, room, random)) return homeless;

  if (stars.component.empty()) stars.component_names = {"stars"};
  stars.component.resize(stars.size());
  stars.component.resize(stars.size() + planets.size(), stars.component_names.size());
  stars.component_names.emplace_back(planets_name);
  stars.position_low.resize(stars.size());
  for (const auto& [mass, elements, host] : planets) {
    const double both = stars.mass[host] + mass;
    const PhasePoint orbit = draw_orbit(elements, gravitational_constant * both, random);
    const PhasePoint centre{stars.position[host], stars.velocity[host]};
    add_member(stars, mass, centre, 1 - mass / both, orbit);
    stars.position_low.back() += stars.position_low[host];
    const ExactSum moved = two_sum(centre.position, -mass / both * orbit.position);
    stars.position[host] = moved.rounded;
    stars.position_low[host] += moved.lost;
    stars.velocity[host] -= mass / both * orbit.velocity;
  }
  return 0;
}

}  // namespace kickdrift
