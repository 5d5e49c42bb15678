#pragma once

#include <optional>

#include "io/hdf5.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

/// Reads a PartTypeK group, ours or Gadget's. Without a Masses dataset all have `common_mass`, and
/// without ParticleIDs `ids` is empty. A count past the limit is refused before anything is read.
Particles read_particle_group(const hdf5::Node& group, std::optional<double> common_mass = {});

}  // namespace kickdrift
