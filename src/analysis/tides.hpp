#pragma once

#include "analysis/bodies.hpp"
#include "analysis/density_centre.hpp"
#include "core/gravity.hpp"

namespace kickdrift {

/// Omega^2 - d^2 Phi / dr^2 at a point of the galaxy's frame (King 1962): the radial part of the
/// tidal tensor, plus the centrifugal term of a circular orbit there. It is zero where the galaxy
/// does not pull a cluster apart.
double tidal_strength(const Field& field, Vec3 position);

/// What the rest of the field adds to that at `offset` from the frame's `origin`: the largest
/// eigenvalue of a tidal tensor, and the same formula for each body that the frame is bound to.
double added_strength(const Field& field, const PhasePoint& origin, Vec3 offset);

/// Both together.
inline double tidal_strength(const Field& field, const PhasePoint& origin, Vec3 offset) {
  return tidal_strength(field, origin.position + offset) + added_strength(field, origin, offset);
}

/// G times the mass of the gas round the frame's origin.
double gas_gm(const Field& field);

/// (G m / tidal_strength)^(1/3), or NaN without a tide.
double jacobi_radius(double gm, double strength);

/// Whether the field is centred on the cluster and holds it together, as gas or a central black
/// hole does, and is not a galaxy that the cluster orbits. `origin` is that of the bodies' frame.
bool is_confining(const Bodies& bodies, const Core& core, PhasePoint origin,
                  const Gravity& gravity);

/// The potential at an infinite distance, which is infinite if nothing can leave the field.
double potential_at_infinity(const Field& field);

}  // namespace kickdrift
