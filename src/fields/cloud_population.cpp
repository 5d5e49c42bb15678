#include "fields/cloud_population.hpp"

#include <fmt/core.h>

#include <bit>

#include "kickdrift/error.hpp"

namespace kickdrift::fields {
namespace {

constexpr int rings_to_reference = 160;
constexpr int ring_count = 4 * rings_to_reference;

/// In a square of the reference radius. A search takes microseconds for every hundred that it sees.
constexpr double most_clouds_nearby = 1e7;

/// The frequencies of a circular orbit, averaged round it. The vertical one is that at the height
/// to which the `dispersion` lifts it.
Clouds::Ring ring_at(double radius, const Field& galaxy, double dispersion) {
  constexpr int points = 8;
  const auto mean_pull = [&](double r, double z) {
    Vec3 sum;
    for (int k = 0; k < points; ++k) {
      const double phi = 2 * std::numbers::pi * (k + 0.25) / points;
      const Vec3 outward{std::cos(phi), std::sin(phi), 0};
      const Vec3 pull = field_acceleration(galaxy, r * outward + Vec3{0, 0, z});
      sum -= Vec3{dot(pull, outward), 0, pull.z} / points;
    }
    return sum;
  };
  const double omega2 = mean_pull(radius, 0).x / radius;
  const double rise =
      (mean_pull(1.01 * radius, 0).x - mean_pull(0.99 * radius, 0).x) / (0.02 * radius);
  Clouds::Ring ring{std::sqrt(omega2), std::sqrt(rise + 3 * omega2), std::sqrt(omega2), 0};
  for (int round = 0; round < 8 && ring.nu > 0; ++round) {
    const double height = dispersion / ring.nu;
    ring.nu =
        std::sqrt((mean_pull(radius, height).z - mean_pull(radius, -height).z) / (2 * height));
  }
  return ring;
}

/// Whether epicycles describe its clouds.
bool is_cold(const Clouds::Ring& ring, double radius, double dispersion) {
  return ring.nu > 0 && 2 * Clouds::widest * dispersion < ring.kappa * radius;
}

/// The integral of M^(power - 1) from 1 to exp(`span`).
double moment(double power, double span) {
  return power == 0 ? span : std::expm1(power * span) / power;
}

}  // namespace

void add_clouds(const CloudPopulation& population, const Field& galaxy, Gravity& gravity) {
  const auto& [density, reference, scale_radius, min_mass, max_mass, slope, dispersion,
               radius_per_root_mass, seed] = population;
  // Values in the cluster's own units are not known until it has been made.
  if (std::isnan(density + scale_radius + min_mass + max_mass + dispersion + radius_per_root_mass +
                 reference + field_potential(galaxy, {reference, 0, 0}))) {
    return;
  }
  const Clouds::Ring local = ring_at(reference, galaxy, dispersion);
  if (!is_cold(local, reference, dispersion)) {
    throw InputError(
        "clouds need a galaxy among the other [[field]] tables, whose circular velocity at "
        "reference_radius is far above their dispersion");
  }
  const double span = std::max(std::log(max_mass / min_mass), 1e-9);
  Clouds clouds{.classes = static_cast<int>(std::ceil(span / std::numbers::ln10)),
                .rings = ring_count,
                .ring_width = reference / rings_to_reference,
                .dispersion = dispersion,
                .power = slope == 1 ? 1e-9 : 1 - slope,
                .radius_per_root = radius_per_root_mass / std::sqrt(gravity.constant),
                .seed = seed};
  const auto radius_of = [&](double mass) {
    return population.radius_per_root_mass * std::sqrt(mass);
  };
  const double mean_mass = min_mass * moment(clouds.power + 1, span) / moment(clouds.power, span);
  const double per_area =
      std::sqrt(2 * std::numbers::pi) * dispersion / local.nu * density / mean_mass;
  if (per_area * reference * reference > most_clouds_nearby) {
    throw InputError(fmt::format(
        "that makes {:.3g} clouds in a square of reference_radius, and the limit is {:g}; raise "
        "min_mass",
        per_area * reference * reference, most_clouds_nearby));
  }

  const auto numbers = std::make_shared<std::vector<double>>();
  const double width = span / clouds.classes;
  for (int c = 0; c < clouds.classes; ++c) {
    const double least = min_mass * std::exp(c * width);
    numbers->insert(numbers->end(), {std::exp(clouds.power * c * width) *
                                         moment(clouds.power, width) / moment(clouds.power, span),
                                     gravity.constant * least, std::expm1(clouds.power * width),
                                     MolecularCloud::reach * radius_of(least * std::exp(width))});
  }
  for (int k = 0; k < clouds.rings; ++k) {
    const double radius = (k + 0.5) * clouds.ring_width;
    Clouds::Ring ring = ring_at(radius, galaxy, dispersion);
    if (k > 0 && is_cold(ring, radius, dispersion)) {
      ring.count = 2 * std::numbers::pi * radius * clouds.ring_width * per_area *
                   std::exp((reference - radius) / scale_radius);
      const double fastest = Clouds::widest * dispersion;
      clouds.largest_epicycle = std::max(clouds.largest_epicycle, fastest / ring.kappa);
      clouds.greatest_height = std::max(
          clouds.greatest_height, fastest / ring.nu + MolecularCloud::reach * radius_of(max_mass));
    }
    numbers->insert(numbers->end(), {ring.omega, ring.kappa, ring.nu, ring.count});
  }
  clouds.numbers = {numbers->data(), numbers->size()};
  Clouds::Draws hash{seed};
  const auto mix = [&](double value) { hash = hash.branch(std::bit_cast<std::uint64_t>(value)); };
  std::ranges::for_each(*numbers, mix);
  std::ranges::for_each(std::array{clouds.ring_width, clouds.dispersion}, mix);
  clouds.fingerprint = hash.state;

  TermLaw law{{clouds, Role::ripple}};
  law.term.size = radius_of(min_mass);
  gravity.history.laws.push_back(law);
  gravity.arrays.push_back(numbers);
}

}  // namespace kickdrift::fields
