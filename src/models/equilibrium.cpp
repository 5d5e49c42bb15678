#include "models/equilibrium.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "core/interpolate.hpp"

namespace kickdrift {
namespace {

/// The integral of f from 0 to the last of `depths`, which by Eddington's formula is that of
/// (d rho / d Psi) / sqrt(Q - Psi), over sqrt(8) pi^2. The density is linear between the shells.
double integral_of_f(std::span<const double> depths, std::span<const double> densities) {
  double sum = 0;
  for (std::size_t k = 1; k < depths.size(); ++k) {
    sum += 2 * (densities[k] - densities[k - 1]) /
           (std::sqrt(depths.back() - depths[k - 1]) + std::sqrt(depths.back() - depths[k]));
  }
  return sum / (std::sqrt(8.0) * std::numbers::pi * std::numbers::pi);
}

/// The density at the last of `depths`, from an f that is constant between them.
double density_from(std::span<const double> depths, std::span<const double> cumulative) {
  const auto cubed_speed = [&](std::size_t k) {
    const double square = 2 * (depths.back() - depths[k]);
    return square * std::sqrt(square);
  };
  double sum = 0;
  for (std::size_t k = 1; k < depths.size(); ++k) {
    const double f = (cumulative[k] - cumulative[k - 1]) / (depths[k] - depths[k - 1]);
    sum += f * (cubed_speed(k - 1) - cubed_speed(k));
  }
  return 4 * std::numbers::pi / 3 * sum;
}

}  // namespace

double Surroundings::depth(double radius, double half_mass_radius) const {
  return gas / std::hypot(radius, half_mass_radius / plummer_half_mass_radius) +
         central_mass / radius;
}

Equilibrium::Equilibrium(std::vector<MassShell> shells, const Surroundings& surroundings,
                         double anisotropy_radius)
    : shells_(std::move(shells)),
      surroundings_(surroundings),
      half_mass_radius_(half_mass_radius_of(shells_)),
      anisotropy_radius_(anisotropy_radius * half_mass_radius_) {
  std::vector<double> densities;
  std::vector<double> negative;  // The integral of what is cut off from f.
  double exact = 0;
  for (auto shell = shells_.rbegin(); shell != shells_.rend(); ++shell) {
    const double boost = 1 + std::pow(shell->radius / anisotropy_radius_, 2);
    depths_.push_back(depth_at(shell->radius));
    densities.push_back(boost * shell->density);
    const double next = integral_of_f(depths_, densities);
    negative.push_back((negative.empty() ? 0 : negative.back()) + std::max(exact - next, 0.0));
    exact = next;
    cumulative_.push_back(exact + negative.back());
    if (negative.back() == 0 || shell + 1 == shells_.rend()) continue;
    shortfall_ +=
        (shell->mass - (shell + 1)->mass) * density_from(depths_, negative) / densities.back();
  }
}

double Equilibrium::depth_at(double radius) const {
  const MassShell& edge = shells_.back();
  return (interpolate(shells_, &MassShell::radius, &MassShell::depth, radius) - edge.depth) +
         (surroundings_.depth(radius, half_mass_radius_) -
          surroundings_.depth(edge.radius, half_mass_radius_));
}

Vec3 Equilibrium::draw_velocity(Vec3 position, Random& random) const {
  const double r = norm(position);
  const double depth = depth_at(r);
  const double whole = interpolate(depths_, cumulative_, depth);
  if (!(whole > 0)) return {};

  // Q is distributed as f(Q) sqrt(Psi - Q).
  double kinetic = 0;
  do {
    kinetic = depth - interpolate(cumulative_, depths_, random.uniform(0, whole));
  } while (std::pow(random.uniform(), 2) * depth > kinetic);

  // The velocities are isotropic once their tangential part is stretched.
  const Vec3 stretched = std::sqrt(2 * kinetic) * random.direction();
  const Vec3 radial = dot(stretched, position) / (r * r) * position;
  return radial + (stretched - radial) / std::hypot(1, r / anisotropy_radius_);
}

}  // namespace kickdrift
