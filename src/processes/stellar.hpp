#pragma once

#include <memory>

#include "dynamics/process.hpp"
#include "stellar/population.hpp"

// The processes by which stars live, die and merge. docs/stellar-evolution.md has their rules.
namespace kickdrift {

using SharedPopulation = std::shared_ptr<const stellar::Population>;

/// Makes the product of each pair that has collided. It acts before all others.
std::unique_ptr<Process> make_mergers(SharedPopulation population);

/// Winds, interacting binaries and supernovae.
std::unique_ptr<Process> make_stellar_evolution(SharedPopulation population);

/// What evolution does to stars that do not move meanwhile, and whose bound pairs are their
/// binaries and multiples. Each gets to `time`, or else to a merger or a supernova before that.
Changes ageing(const stellar::Population& population, const State& state, double time);

/// Works out their legs beyond `time`, so that a run knows of their first events before they come.
void plan_ahead(const stellar::Population& population, State& state, double time);

}  // namespace kickdrift
