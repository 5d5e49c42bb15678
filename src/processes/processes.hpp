#pragma once

#include <functional>
#include <memory>

#include "core/henon_units.hpp"
#include "core/run_units.hpp"
#include "dynamics/process.hpp"

// One file each. docs/events.md has their rules.
namespace kickdrift {

/// Logs the hard binaries that form, exchange a star or break up. `energy_scale` gives kT to a
/// cluster that starts cold.
std::unique_ptr<Process> make_binary_log(double energy_scale);

/// Logs the planets that leave a star or are caught by one. It runs the `binary_log` too, from
/// which it hides their orbits.
std::unique_ptr<Process> with_planet_log(std::unique_ptr<Process> binary_log);

/// Logs the stars that an encounter throws out. It acts after the log of binaries.
std::unique_ptr<Process> make_ejection_log(RunUnits units);

/// Ends the run once the bound mass has stayed under `fraction` of the Hénon unit of mass.
std::unique_ptr<Process> make_dissolution_stop(double fraction, const HenonUnits& henon,
                                               RunUnits units);

/// Slows the members by dynamical friction against the galaxy's matter.
std::unique_ptr<Process> make_friction(RunUnits units);

/// Whether there are enough members for their centre to be that of a cluster.
inline bool has_centre(const Diagnostics& cluster) { return cluster.bound_count >= 16; }

/// Until time 0, kicks the frame so that the cluster's centre keeps to an `orbit`, which is a
/// function of the time on the user's clock.
std::unique_ptr<Process> make_steering(std::function<PhasePoint(double)> orbit);

/// Detaches the bodies that are no members and stay farther than `distance` from the stars that
/// pull, and lets them rejoin when they come back.
std::unique_ptr<Process> make_detachment(double distance, RunUnits units);

/// Removes the bodies that are no members, and are farther than `distance` from the centre.
std::unique_ptr<Process> make_escaper_removal(double distance);

}  // namespace kickdrift
