#pragma once

#include <memory>
#include <optional>

#include "dynamics/driver.hpp"
#include "io/run_folder.hpp"
#include "run/initial_state.hpp"
#include "run/orbit.hpp"

// How a rewound cluster comes to be where it is observed. processes/steering.cpp keeps it near its
// orbit, and the output at time 0 is moved the rest of the way.
namespace kickdrift {

/// How far the cluster's centre is from the observed orbit.
struct Miss {
  double distance = not_defined;
  double speed = not_defined;
};

/// Puts the stars' origin where their orbit is at the start, and adds to `document` all that the
/// arrival depends on.
void start_on_orbit(InitialState& state, Document& document);

class Arrival {
 public:
  /// Nothing unless `cluster.orbit.arrive` is true.
  static std::optional<Arrival> of(Document& document, const Settings& settings, RunUnits units);

  /// At a time on the user's clock, from the start to 0.
  PhasePoint orbit_at(double time) const { return path_->at(units_.from_clock(time)); }

  /// The miss of an output that has been `measured`. At time 0 it then moves the frame by that
  /// much, books the energy, and measures again.
  Miss correct(double time, Sample& sample, Diagnostics& measured, const Gravity& gravity) const;

 private:
  std::shared_ptr<const GalacticPath> path_;
  RunUnits units_;
  double rewind_ = 0;
};

/// The size of the correction, in words, from the rows of a run that has reached time 0.
std::string describe_arrival(const RunFolder& folder, RunUnits units);

}  // namespace kickdrift
