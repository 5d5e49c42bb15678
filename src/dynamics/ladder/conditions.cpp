#include "dynamics/ladder/conditions.hpp"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <cmath>

#include "analysis/bodies.hpp"
#include "analysis/spatial_order.hpp"
#include "core/central_mass.hpp"
#include "core/parallel.hpp"
#include "core/thresholds.hpp"

namespace kickdrift::ladder {
namespace {

/// A multiple with more stars, such as a planetary system, is a cluster in its own right.
constexpr std::uint32_t largest_body = 8;

Bodies small_multiples(const Particles& stars, std::span<const double> potential,
                       const Diagnostics& diagnostics, const Gravity& gravity) {
  std::vector<std::uint32_t> count(stars.size());
  std::vector<std::size_t> first(stars.size());
  for (std::size_t i = stars.size(); i-- > 0;) {
    ++count[diagnostics.body_of_star[i]];
    first[diagnostics.body_of_star[i]] = i;
  }
  std::vector<Link> links;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const std::uint32_t body = diagnostics.body_of_star[i];
    if (first[body] != i && count[body] <= largest_body) links.push_back({first[body], i});
  }
  for (const Binary& binary : diagnostics.binaries) {
    const bool is_tiny = binary.semi_major_axis < 1e-3 * diagnostics.half_mass_radius;
    if (is_tiny && count[diagnostics.body_of_star[binary.first]] > largest_body) {
      links.push_back({binary.first, binary.second});
    }
  }
  return as_bodies(stars, potential, links, gravity);
}

void add_central_mass(double gm, double gravitational_constant, Bodies& bodies) {
  Particles& points = bodies.points;
  double own_potential = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double distance = norm(points.position[i]);
    bodies.potential[i] -= gm / distance;
    own_potential -= gravitational_constant * points.mass[i] / distance;
  }
  points.add(gm / gravitational_constant, {}, {});
  bodies.potential.push_back(own_potential);
}

/// The deepest potential that counts. A few stars in a close encounter, which are no multiple yet,
/// would otherwise pass for the cluster.
double deepest_of(std::vector<double> potential, std::size_t stars) {
  if (stars <= thresholds::handful) return HUGE_VAL;
  const auto limit =
      potential.begin() + std::min<std::ptrdiff_t>(largest_body, std::ssize(potential) / 2);
  std::nth_element(potential.begin(), limit, potential.end());
  return *limit < 0 ? -*limit : HUGE_VAL;
}

}  // namespace

PhasePoint middle_of(std::span<const Vec3> position, std::span<const Vec3> velocity) {
  boost::container::static_vector<double, 63> sample(std::min<std::size_t>(position.size(), 63));
  const auto median = [&](std::span<const Vec3> vectors) {
    Vec3 middle;
    for (const Axis axis : axes) {
      for (std::size_t k = 0; k < sample.size(); ++k) {
        sample[k] = vectors[k * vectors.size() / sample.size()].*axis;
      }
      const auto half = sample.begin() + std::ssize(sample) / 2;
      std::nth_element(sample.begin(), half, sample.end(),
                       [](double a, double b) { return a < b; });
      middle.*axis = *half;
    }
    return middle;
  };
  return {median(position), median(velocity)};
}

// A body counts by the depth of its potential, over a typical depth, up to 1. That gives Hénon's
// units for a cluster on its own, and is not upset by a thin halo or by one close pair.
Conditions conditions_of(const Particles& stars, std::span<const double> potential,
                         const Diagnostics& diagnostics, const Gravity& gravity) {
  Bodies bodies = small_multiples(stars, potential, diagnostics, gravity);
  const double central = central_gm(gravity, stars.origin);
  if (central > 0) add_central_mass(central, gravity.constant, bodies);
  const Particles& points = bodies.points;
  const std::size_t n = points.size();
  std::vector<Weighted> samples(n);
  const double deepest = deepest_of(bodies.potential, stars.size());
  for (std::size_t i = 0; i < n; ++i) {
    const double depth = std::clamp(-bodies.potential[i], 0.0, deepest);
    samples[i] = {depth, points.mass[i] > 0 ? std::sqrt(points.mass[i]) * depth : 0};
  }
  const double typical = weighted_quantile(samples, 0.5);

  Conditions found{.units = {.gravitational_constant = gravity.constant},
                   .bodies = static_cast<double>(count_massive(points))};
  std::vector<double> weights(n);
  double mass = 0;
  for (std::size_t i = 0; i < n; ++i) {
    const double depth = typical > 0 ? std::clamp(-4 * bodies.potential[i] / typical, 0.0, 1.0) : 1;
    weights[i] = depth * depth;
    // A sun lies in no well but its own.
    const double share =
        2 * points.mass[i] > diagnostics.total_mass + central / gravity.constant ? 1 : depth;
    mass += share * points.mass[i];
  }
  if (mass > 0) {
    found.units.mass = mass;
    found.bound_share = diagnostics.bound_mass / diagnostics.total_mass;
  }

  // A Plummer sphere's typical depth is 1.13 in Hénon's units, and its median speed 0.62.
  const double gm = gravity.constant * found.units.mass;
  const double spread = median_ball(points.position, weights).radius;
  double length = found.bodies > 1 && typical > 0 ? 1.13 * gm / typical : HUGE_VAL;
  if (spread > 0) length = std::min(length, 2 * spread);
  found.units.length = length;
  const double median_speed = median_ball(points.velocity, weights).radius;
  found.speed = std::max(found.units.velocity(), median_speed / 0.8);
  found.energy = found.units.mass * std::pow(found.speed, 2) / 4;
  return found;
}

OrbitTimes orbit_times(const Particles& stars, double gravitational_constant) {
  std::vector<double> cubes;
  double shortest2 = HUGE_VAL;
  for (std::size_t i = 0; i < std::min(stars.size(), thresholds::handful); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double gm = gravitational_constant * (stars.mass[i] + stars.mass[j]);
      cubes.push_back(std::pow(norm(stars.separation(i, j)), 3));
      if (gm > 0) shortest2 = std::min(shortest2, cubes.back() / gm);
    }
  }
  std::ranges::sort(cubes);
  const double gm = gravitational_constant * total_mass(stars);
  return {std::sqrt(shortest2),
          cubes.empty() || gm == 0 ? 0 : std::sqrt(cubes[cubes.size() / 2] / gm)};
}

HenonUnits orbit_units(const Particles& stars, HenonUnits henon) {
  double total = 0;
  double in_pairs = 0;
  for (const double mass : stars.mass) {
    in_pairs += 2 * mass * total;
    total += mass;
  }
  if (in_pairs > 0) henon.length *= std::min(1.0, 2 * in_pairs / (total * total));
  return henon;
}

double count_close_pairs(std::span<const Vec3> places, double radius) {
  const std::size_t n = places.size();
  const std::size_t sample_size = std::min<std::size_t>(n, 64);
  const auto count_round = [&](std::size_t k, std::size_t& sum) {
    const Vec3 here = places[k * n / sample_size];
    for (const Vec3 there : places) sum += norm_squared(there - here) < radius * radius ? 1 : 0;
    --sum;
  };
  const auto neighbours = sum_over<std::size_t>(sample_size, 1 + 20'000 / (n + 1), count_round);
  return static_cast<double>(neighbours * n) / static_cast<double>(2 * sample_size);
}

double refinement_for(double tolerance) {
  return std::clamp(std::pow(thresholds::cluster_tolerance / tolerance, 0.25), 0.25, 32.0);
}

}  // namespace kickdrift::ladder
