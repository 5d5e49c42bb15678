#pragma once

#include <memory>

#include "dynamics/process.hpp"
#include "stellar/population.hpp"

// The processes by which stars live, die and merge. docs/stellar-evolution.md has their rules.
namespace kickdrift {

using SharedPopulation = std::shared_ptr<const stellar::Population>;

/// Makes one star of each pair that has collided. It acts before all others.
std::unique_ptr<Process> make_mergers(SharedPopulation population);

/// Winds, interacting binaries and supernovae.
std::unique_ptr<Process> make_stellar_evolution(SharedPopulation population);

/// What evolution does from one time to another to stars that do not move meanwhile. The bound
/// pairs of `state` are binaries, and supernovae are as gentle as winds.
Changes ageing(const stellar::Population& population, const State& state, double from, double to);

}  // namespace kickdrift
