#include "dynamics/monitor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace kickdrift {
namespace {

/// Halvings at which the step is over ten times shorter.
constexpr int slow_halvings = 4;

/// In pair forces of the few-body solver, which take as long as ten of the back end's. A handful of
/// stars take one long step where a cluster takes many.
double ordinary_interval_work(double n) { return 16 * (n * n / 5 + 1000 * n + 20'000); }

}  // namespace

void Monitor::begin_pass(const State& start) {
  chooses_step_ = start.tuning.freedom.of_step;
  has_floats_ = start.tuning.precision != Precision::fp64;
  ordinary_interval_work_ = ordinary_interval_work(static_cast<double>(start.stars.size()));
  halvings_ = start.tuning.halvings;
  effort_ = {};
  if (halvings_ >= slow_halvings) return;
  roughest_ = 0;
  blame_ = chooses_step_ ? "no stars were close, so the cause is their orbits in the field"
                         : "no stars were close, so run.dt is too long for the orbits";
}

void Monitor::note_step(double time, const Effort& effort, const NamedPair& roughest,
                        const Particles& stars) {
  effort_.work += effort.work;
  effort_.costliest.keep_worse(effort.costliest);
  if (roughest.weight > roughest_) {
    roughest_ = roughest.weight;
    blame_ = "the roughest encounter was that of " + name_of(roughest, stars);
  }
  if (halvings_ >= slow_halvings && !std::exchange(reported_halvings_, true)) {
    warnings_.push_back(fmt::format(
        "near time {:.6g} the step had to be {} times shorter to hold run.tolerance: {}", time,
        1 << halvings_, blame_));
  }
  const double slowdown = effort_.work / (ordinary_interval_work_ * (1 << halvings_));
  if (slowdown < slowdown_to_report_) return;
  slowdown_to_report_ = 10 * slowdown;
  warnings_.push_back(fmt::format(
      "near time {:.6g} the run is over {:.0f} times slower than usual for its size, because of "
      "{} and their neighbours; a looser run.tolerance may help",
      time, slowdown, name_of(effort_.costliest, stars)));
}

void Monitor::note_uncured(double time, double error, double tolerance) {
  ++uncured_;
  if (!std::has_single_bit(uncured_) && error < 2 * worst_uncured_) return;
  worst_uncured_ = std::max(worst_uncured_, error);
  warnings_.push_back(fmt::format(
      "before time {:.6g} the energy changed by {:.1e} of its scale, over run.tolerance = {:g}, "
      "even at the shortest step ({} so far); {}. The change stays in energy_error{}{}",
      time, error, tolerance, uncured_ == 1 ? "once" : fmt::format("{} times", uncured_), blame_,
      chooses_step_ ? "" : ". Try a shorter run.dt",
      has_floats_ ? ". gravity.precision = \"double\" may help" : ""));
}

}  // namespace kickdrift
