#include "dynamics/ladder/residual.hpp"

#include "core/parallel.hpp"
#include "core/thresholds.hpp"

namespace kickdrift::ladder {
namespace {

using thresholds::calm_steps;
using thresholds::most_doublings;

/// An error is taken to fall by four for each doubling. Returns whether there was room for one.
bool widen(std::uint8_t& widening, double excess) {
  const int before = doublings_of(widening);
  const int more = std::clamp(static_cast<int>(std::ceil(std::log2(excess) / 2)), 1, 3);
  widening = calm_steps * std::min(before + more, most_doublings);
  return before < most_doublings;
}

}  // namespace

// `State::widening` counts calm steps: each takes one off.
int doublings_of(std::uint8_t widening) { return (widening + calm_steps - 1) / calm_steps; }

void hand_over(std::vector<Trace>& traces, std::uint32_t slot, double gm, std::uint32_t from,
               std::uint32_t to) {
  const auto found = std::ranges::find_if(traces, [&](const Trace& trace) {
    return trace.member == from && (trace.is_of_body || trace.slot == slot);
  });
  if (found == traces.end()) return;
  Trace& own = found->is_of_body ? traces.emplace_back(Trace(*found)) : *found;
  own.member = to;
  own.slot = slot;
  own.is_of_body = false;
  own.gm = gm;
}

void Residuals::reset(std::size_t slots) {
  energy_.assign(slots, 0);
  tracer_energy_.assign(slots, 0);
  groups_.reset(slots);
}

double Residuals::judge(const Plan& plan, double earlier) {
  tolerated_ = std::max(std::ldexp(plan.rules.tolerated(), -plan.rules.halvings), plan.rounding);
  double total = 0;
  double worst_tracer = 0;
  for (std::uint32_t slot = 0; slot < energy_.size(); ++slot) {
    total += energy_[slot];
    worst_tracer = std::max(worst_tracer, std::abs(tracer_energy_[slot]));
    const std::uint32_t head = groups_.find(slot);
    if (head != slot) energy_[head] += std::exchange(energy_[slot], 0);
  }
  total_ = total / std::max(plan.rules.tolerated(), plan.rounding);
  const double room = std::max(thresholds::largest_sum - (total > 0 ? earlier : -earlier),
                               thresholds::calm_residual);
  return std::max(std::abs(total_) / room, std::max(std::abs(total), worst_tracer) /
                                               (thresholds::largest_residual * tolerated_));
}

double Residuals::share_of(std::uint32_t slot) {
  return std::max(std::abs(energy_[groups_.find(slot)]), std::abs(tracer_energy_[slot])) /
         tolerated_;
}

bool Residuals::widen_guilty(std::vector<std::uint8_t>& widening) {
  double worst = 0;
  for (std::uint32_t slot = 0; slot < widening.size(); ++slot)
    worst = std::max(worst, share_of(slot));
  bool has_widened = false;
  for (std::uint32_t slot = 0; slot < widening.size(); ++slot) {
    const double excess = share_of(slot) / std::min(thresholds::rough_residual, worst / 2);
    if (excess > 1) has_widened |= widen(widening[slot], excess);
  }
  return has_widened;
}

void Residuals::adapt(std::vector<std::uint8_t>& widening) {
  for_each_index(widening.size(), slots_per_batch, [&](std::uint32_t slot) {
    const double share = share_of(slot);
    if (share > thresholds::rough_residual) {
      widen(widening[slot], 1);
    } else if (share > thresholds::calm_residual) {
      widening[slot] = calm_steps * doublings_of(widening[slot]);
    } else {  // The wider a body, the more each step costs beside a repeat.
      widening[slot] -= std::min({int{widening[slot]}, doublings_of(widening[slot]), calm_steps});
    }
  });
  widening.back() = 0;  // The point mass has no row to keep one in.
}

NamedPair Residuals::roughest() {
  struct Worst : NamedPair {
    void operator+=(const Worst& other) { keep_worse(other); }
  };
  return sum_over<Worst>(energy_.size() - 1, slots_per_batch,
                         [&](std::uint32_t slot, Worst& worst) {
                           const std::uint32_t head = groups_.find(slot);
                           if (head != slot) worst.keep_worse({share_of(slot), head, slot});
                         });
}

}  // namespace kickdrift::ladder
