// Masses stay as they are within an interval, and catch up at its end.
#include <algorithm>
#include <utility>

#include "processes/evolution.hpp"
#include "processes/stellar.hpp"

namespace kickdrift {
namespace {

/// Legs reach beyond the next interval even if that is so many times longer than the last, and new
/// ones so many times farther still.
constexpr double most_growth = 8;
constexpr double foresight_ratio = 4;

/// In Myr. However short the intervals, a pair that is so fast evolves as a binary.
constexpr double always_binary_period = 1e-3;

/// An interval ends this share of a star's age after its leg, so that rounding cannot put it
/// before.
constexpr double ending_slack = 1e-12;

class StellarEvolution final : public Process {
 public:
  explicit StellarEvolution(SharedPopulation population) : population_(std::move(population)) {}

  bool acts_at_outputs() const override { return true; }

  /// So an interval ends at each supernova and each merger.
  double patience(const Moment& now) const override {
    const double time = now.time();
    const double slack = ending_slack * (population_->age_at(time) + std::abs(time) + 1);
    double patience = population_->patience(time);
    for (const Life& life : now.state.lives) {
      if (!life.leg || !(life.leg->is_final || life.end() > time)) continue;
      patience = std::min(patience, std::max(life.end() - time, 0.0) + slack);
    }
    return patience;
  }

  Changes act(const Moment& now, Notes& /*notes*/) const override {
    const double time = now.time();
    const double interval = now.state.tuning.interval * now.timeline.dt;
    const double horizon = std::min(population_->patience(time), most_growth * interval);
    const double wanted = time + foresight_ratio * horizon;
    // A slower orbit feels each interval's loss of mass as it comes.
    const double period = std::max(2 * std::min(interval, horizon), always_binary_period);
    Evolution evolution(*population_, now.state, &now, period / constants::time_unit_in_myr);
    evolution.plan({time, wanted, time});
    evolution.advance(time);
    const bool is_for_output = now.state.time < now.state.interval_end;
    if (!is_for_output) evolution.plan({time + horizon, wanted, time});
    return std::move(evolution).changes();
  }

 private:
  SharedPopulation population_;
};

}  // namespace

std::unique_ptr<Process> make_stellar_evolution(SharedPopulation population) {
  return std::make_unique<StellarEvolution>(std::move(population));
}

Changes ageing(const stellar::Population& population, const State& state, double time) {
  Evolution evolution(population, state, nullptr, HUGE_VAL);
  evolution.plan({time, time, time});
  evolution.advance(time);
  return std::move(evolution).changes();
}

void plan_ahead(const stellar::Population& population, State& state, double time) {
  const double until = time + population.patience(time);
  Evolution evolution(population, state, nullptr,
                      always_binary_period / constants::time_unit_in_myr);
  evolution.plan({until, until, time});
  state.lives = std::move(evolution).changes().lives;
}

}  // namespace kickdrift
