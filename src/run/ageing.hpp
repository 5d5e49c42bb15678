#pragma once

#include <functional>

#include "processes/stellar.hpp"

namespace kickdrift {

/// Brings stars from their birth to the population's start. The bound pairs of `state` link its
/// binaries and multiples, each of which evolves in isolation and keeps its place and its motion.
///
/// `cluster_sizes` count the stars of each generated cluster, in the order of the rows. Those lose
/// what supernovae throw out, and keep their half-mass radii and their virial ratios. `progress` is
/// told what share has been done.
void grow_old(State& state, const stellar::Population& population,
              std::span<const std::size_t> cluster_sizes,
              const std::function<void(double)>& progress);

}  // namespace kickdrift
