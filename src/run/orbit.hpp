#pragma once

#include <map>

#include "analysis/friction.hpp"
#include "core/gravity.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

/// The path of a point that falls in the field, with the friction on a `satellite` that keeps its
/// mass. Times are in the run's units, and count from time 0.
class GalacticPath {
 public:
  /// Follows it from time 0 to `end`. Throws InputError if it cannot be followed so far.
  GalacticPath(const PhasePoint& at_time_zero, Gravity gravity, double end,
               const Satellite& satellite = {});

  /// At a time between the two.
  PhasePoint at(double time) const;
  const PhasePoint& at_end() const { return at_end_; }

 private:
  using Steps = std::map<double, PhasePoint>;

  PhasePoint follow(const PhasePoint& from, double begin, double end, Steps& steps) const;

  Gravity gravity_;
  Satellite satellite_;
  Steps steps_;  ///< That the integration took, by their distance in time from 0.
  PhasePoint at_end_;
};

/// Where a point that is at `from` at time 0 is at the start of the run, which may be earlier.
inline PhasePoint follow_orbit(const PhasePoint& from, const Gravity& gravity,
                               const Satellite& satellite = {}) {
  return GalacticPath(from, gravity, gravity.history.start, satellite).at_end();
}

}  // namespace kickdrift
