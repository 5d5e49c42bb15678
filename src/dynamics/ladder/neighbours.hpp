#pragma once

#include "dynamics/ladder/plan.hpp"
#include "dynamics/ladder/rung.hpp"
#include "dynamics/method.hpp"

namespace kickdrift::ladder {

/// Takes from the bodies that were near each other in a step what the processes and the tuner will
/// want to know.
class Neighbours {
 public:
  struct StepEnd {
    double time;
    double dt;
    Vec3 middle;  ///< Of the cluster.
  };

  /// Sets the `near_tide` of each body with orbits, and the errors of rounding and the flybys of
  /// the `report`.
  void note(const Rung& rung, const Plan& plan, const StepEnd& end, Slots& bodies,
            std::vector<RowPair>& bound_pairs, StepReport& report);

 private:
  struct alignas(64) Part {
    Rounding rounding;
    std::vector<RowPair> bound_pairs;
    std::vector<Flyby> flybys;
    std::vector<std::pair<std::uint32_t, double>> tides;  ///< By member.
  };

  std::vector<Part> parts_;
  std::vector<double> tides_;
};

}  // namespace kickdrift::ladder
