#pragma once

#include <vector>

#include "analysis/bodies.hpp"
#include "analysis/density_centre.hpp"
#include "core/gravity.hpp"

namespace kickdrift {

/// What the external field does to a cluster: its tide pulls it apart, and gas or a field that is
/// centred on it helps to bind it.
class Surroundings {
 public:
  /// With a tide alone. `origin` is that of the bodies' frame.
  Surroundings(const Gravity& gravity, PhasePoint origin) : gravity_(gravity), origin_(origin) {}

  /// With all that binds these bodies too. `core` is theirs.
  Surroundings(const Gravity& gravity, PhasePoint origin, const Bodies& bodies, const Core& core);

  const Gravity& gravity() const { return gravity_; }

  /// Whether the galaxy binds the cluster. It then has no tide.
  bool is_confining() const { return is_confining_; }

  /// The energy per unit mass that a body needs to leave what binds it. It may be infinite.
  double depth(std::size_t body) const { return depth_.empty() ? 0 : depth_[body]; }

  /// The mass of what binds the cluster.
  double held_mass() const { return held_mass_; }

  /// The common velocity of that, and of stars with this mass and velocity.
  Vec3 frame_velocity(double mass, Vec3 velocity) const;

  /// Of stars with this mass and centre, and of the gas. NaN without a tide.
  double jacobi_radius(double mass, Vec3 centre) const;

 private:
  const Gravity& gravity_;
  PhasePoint origin_;
  bool is_confining_ = false;
  bool has_galactic_tide_ = true;
  double gas_gm_ = 0;
  double held_mass_ = 0;
  Vec3 held_velocity_;
  double anchoring_ = 0;  ///< The galaxy's share of the energy that binds the bodies.
  std::vector<double> depth_;
};

}  // namespace kickdrift
