#pragma once

#include <functional>

#include <string>

#include "core/tuning.hpp"
#include "dynamics/method.hpp"
#include "dynamics/timeline.hpp"
#include "run/arrival.hpp"
#include "run/initial_state.hpp"

namespace kickdrift {

struct Snapshot;

/// A run with nothing left to choose.
struct Setup {
  std::string scenario;  ///< With every default filled in.
  Particles stars;       ///< At the start, or as a checkpoint shows them.
  SharedPopulation population;
  std::vector<Life> lives;  ///< At the start. A resumed run has them in its state.
  UnitSystem units;
  Settings settings;
  Timeline timeline;
  std::optional<Arrival> arrival;
  Freedom freedom;  ///< Of a new run. One that is resumed has it in its state.
  double energy_scale = 0;
  std::uint64_t seed = 0;
  std::optional<Diagnostics> at_start;  ///< Absent when a run is resumed.
  bool is_evolved = false;              ///< Whether the stars come from an earlier run.
  bool makes_binaries = false;
  double cost_of_orbit = 1;  ///< How many times shorter the field made the default step.
  bool spares_gpu = false;   ///< Whether `Run` has taken the CPU, as faster than the GPU on offer.
  UserForce force;           ///< Of a live simulation. It may be empty.
  BackendTimes* times = nullptr;      ///< For the benchmark.
  std::vector<std::string> warnings;  ///< About the stars.
};

Setup set_up(Document document, const Hardware& hardware, Reporter* reporter = nullptr);

/// For a live simulation. Without `run.end` it ends where it starts, and `stars`, if they are
/// given, stand in for a file.
/// Its hardware is chosen once the stars are known. Very many are made on `summing`.
Setup set_up_live(Document document, const Snapshot* stars, const Hardware& summing,
                  const std::function<Hardware(std::size_t stars)>& choose);

/// Throws InputError, and changes nothing, if the scenario cannot be run so far.
void move_end(Setup& setup, double end);

/// The run that wrote `state`, under the end, the limits and the outputs of `document`.
Setup set_up_again(Document document, const Snapshot& state);

}  // namespace kickdrift
