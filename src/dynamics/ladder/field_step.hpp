#pragma once

#include "core/field.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift::ladder {

/// Whether the next `steps` steps of `dt` follow the stars' orbits in the field well enough. A few
/// of them try it as free points: most must turn slowly, and their errors, if all the stars made
/// them, must stay well under the tolerance.
bool field_allows(const Particles& stars, const Field& field, double dt, int steps,
                  double tolerance, double energy_scale);

}  // namespace kickdrift::ladder
