// The readers of the kinds of [[field]] that are more than a few numbers.
#pragma once

#include <functional>

#include "core/gravity.hpp"
#include "fields/cloud_population.hpp"
#include "io/kept_file.hpp"
#include "scenario/section.hpp"

namespace kickdrift {

/// What the terms of all the [[field]] tables have been read from, and what they read.
struct FieldSources {
  std::vector<KeptFile> files;
  std::vector<std::shared_ptr<const std::vector<double>>> arrays;
};

/// Terms that have been read and checked, and take their sizes from the units.
using StatedTerms = std::function<std::vector<TermLaw>(const UnitSystem&)>;

StatedTerms read_bar(Section& term, FieldSources& sources);
StatedTerms read_spiral_arms(Section& term, FieldSources& sources);
StatedTerms read_gas(Section& term, FieldSources& sources);

StatedTerms read_potential_table(Section& term, FieldSources& sources);
StatedTerms read_mcmillan17(Section& term, FieldSources& sources);
StatedTerms read_tidal_tensor(Section& term, FieldSources& sources);
std::shared_ptr<const Trajectory> read_trajectory(Section& term, FieldSources& sources);

std::function<fields::CloudPopulation(const UnitSystem&)> read_clouds(Section& term,
                                                                      const Value* cluster_seed);

/// `angle` and `pattern_speed`.
struct StatedTurning {
  explicit StatedTurning(const Section& term);
  TermLaw turn(const FieldTerm& term, const UnitSystem& units) const;

  double angle;
  Amount speed;
};

}  // namespace kickdrift
