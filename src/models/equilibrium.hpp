#pragma once

#include <vector>

#include "models/profiles.hpp"

namespace kickdrift {

/// Mass that pulls the stars but is not among them, in units of theirs.
struct Surroundings {
  double gas = 0;  ///< A Plummer cloud with the stars' half-mass radius.
  double central_mass = 0;

  /// Minus their potential, where G M = 1 for the stars.
  double depth(double radius, double half_mass_radius) const;
};

/// The velocities that keep a sphere of stars as it is: the distribution f(Q) of Osipkov (1979) and
/// Merritt (1985), with Q = Psi - v^2 / 2 - L^2 / (2 r_a^2), by Eddington's inversion. Its
/// anisotropy is beta = r^2 / (r^2 + r_a^2).
class Equilibrium {
 public:
  /// `anisotropy_radius` is in half-mass radii, and infinite for an isotropic sphere.
  Equilibrium(std::vector<MassShell> shells, const Surroundings& surroundings,
              double anisotropy_radius);

  /// The share of the stars for which f would have to be negative. It is taken as zero there.
  double shortfall() const { return shortfall_; }

  /// For G M = 1, in the shells' unit of length.
  Vec3 draw_velocity(Vec3 position, Random& random) const;

 private:
  double depth_at(double radius) const;

  std::vector<MassShell> shells_;
  Surroundings surroundings_;
  double half_mass_radius_;
  double anisotropy_radius_;
  std::vector<double> depths_;      ///< Psi at the shells, from zero at the outermost inwards.
  std::vector<double> cumulative_;  ///< The integral of f up to each of those.
  double shortfall_ = 0;
};

}  // namespace kickdrift
