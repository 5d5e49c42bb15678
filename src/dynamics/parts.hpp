#pragma once

#include <memory>
#include <vector>

#include "analysis/energy.hpp"
#include "dynamics/method.hpp"
#include "dynamics/process.hpp"
#include "dynamics/timeline.hpp"
#include "dynamics/user_force.hpp"

namespace kickdrift {

using Processes = std::vector<std::unique_ptr<const Process>>;

/// What a driver works with. The method and the gravity must outlive it.
struct DriverParts {
  Method& method;
  const Gravity& gravity;
  Stepping stepping;
  Timeline timeline;
  Processes processes;
  UserForce force;  ///< May be empty.

  bool is_guarded() const { return stepping.tolerance.has_value(); }

  Moment moment(const State& state, std::span<const double> potential) const {
    return {state, potential, gravity, timeline};
  }

  /// Of its stars, whatever bodies they make.
  double energy_of(const State& state, std::span<const double> potential) const {
    return total_energy(state.stars, potential, gravity.field_at(state.clock)).total;
  }
};

}  // namespace kickdrift
