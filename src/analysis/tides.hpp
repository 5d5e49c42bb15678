#pragma once

#include "core/field.hpp"

namespace kickdrift {

/// Omega^2 - d^2 Phi / dr^2 at a point of the galaxy's frame (King 1962): the radial part of the
/// tidal tensor, plus the centrifugal term of a circular orbit there. It is zero where the field
/// does not pull a cluster apart.
double tidal_strength(const Field& field, Vec3 position);

/// (G m / tidal_strength)^(1/3), or NaN without a tide.
double jacobi_radius(double gm, double strength);

}  // namespace kickdrift
