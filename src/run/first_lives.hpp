#pragma once

#include "io/snapshot.hpp"
#include "processes/stellar.hpp"
#include "scenario/settings.hpp"

// Setting up stars that live, die and merge.
namespace kickdrift {

/// The stars of a snapshot keep their metallicity, unless the scenario states one.
void default_metallicity(Document& document, const StellarColumns& stored);

/// Null if the stars are plain points. They have `age` at the `start`, and come from `source`.
/// Throws InputError if COSMIC or the user's tracks cannot serve them.
SharedPopulation make_population(const Document& document, const StellarSettings& settings,
                                 double start, double age, const Snapshot& source);

/// Where stars come from.
struct Provenance {
  const Snapshot& source;                  ///< Without its stars.
  std::vector<stellar::Type> types;        ///< As `read_stellar_types` gives them.
  std::vector<std::size_t> cluster_sizes;  ///< If they were generated.
  bool has_hierarchies = false;            ///< Whether triples or planets were generated.
};

/// The life of each star at the start. Generated binaries are moved out of contact, and at an `age`
/// the stars become what they would be by then, with `progress` told of the share that is done.
std::vector<Life> first_lives(Particles& stars, const stellar::Population& population, double age,
                              const Provenance& provenance, const Document& document,
                              const std::function<void(double)>& progress);

/// Works out the lives' first legs, which only a run needs.
void plan_first_legs(const Particles& stars, const stellar::Population& population,
                     std::vector<Life>& lives);

/// For a start that was not known until there were stars. `lives` move along with it.
SharedPopulation started_at(double start, stellar::Population population, std::vector<Life>& lives);

}  // namespace kickdrift
