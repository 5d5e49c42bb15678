#pragma once

#include "core/field.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

/// A cluster as the galaxy's matter sees it.
struct Satellite {
  double gm = 0;
  double half_mass_radius = 0;
};

/// 4 pi G rho of the galaxy's matter in `field`, by Poisson's equation.
double source_density(const Field& field, Vec3 position);

/// The acceleration by Chandrasekhar's (1943) dynamical friction, at a point of the galaxy's frame:
///
///   -4 pi G^2 M rho ln(Lambda) (erf X - 2 X exp(-X^2) / sqrt(pi)) v / |v|^3,   X = v / (sqrt(2)
///   sigma),
///
/// with ln(Lambda) = ln(1 + (r / max(r_h, G M / v^2))^2) / 2, as in Petts et al. (2016) and galpy.
Vec3 friction(const Field& field, const Satellite& satellite, const PhasePoint& point);

}  // namespace kickdrift
