#pragma once

#include "processes/stellar.hpp"
#include "run/measure_stars.hpp"
#include "run/reporter.hpp"
#include "scenario/settings.hpp"

namespace kickdrift {

struct Snapshot;

/// A scenario's stars at its start, with the settings as far as the scenario gives them.
struct InitialState {
  Particles stars;
  SharedPopulation population;  ///< Null if the stars are plain points, which have no lives.
  std::vector<Life> lives;
  UnitSystem units;
  Settings settings;
  Measurement measurement;  ///< Under the scenario's gravity.
  std::uint64_t seed = 0;
  std::vector<std::string> warnings;  ///< About the stars.

  /// That of the run which evolved these stars, if one did. Tails would inflate a new one.
  std::optional<double> earlier_energy_scale;
};

/// Checks all of `document` before it makes or sums a large cluster, and adds its defaults to it.
/// `arrays`, if they are given, stand in for the file of a [cluster] that names none.
InitialState make_initial_state(Document& document, const Summing& summing,
                                const Snapshot* arrays = nullptr, Reporter* reporter = nullptr);

}  // namespace kickdrift
