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

double tolerated_in_step(const Plan& plan) {
  return std::max(std::ldexp(plan.rules.tolerated(), -plan.rules.halvings), plan.rounding);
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
  slots_.resize(slots);
  std::iota(slots_.begin(), slots_.end(), 0);
  of_others_ = 0;
}

void Residuals::reset(std::size_t slots, std::span<const std::uint32_t> some) {
  if (groups_.size() != slots) reset(slots);
  slots_.clear();
  for (const std::uint32_t slot : some) include(slot);
  of_others_ = 0;
}

void Residuals::include(std::uint32_t slot) {
  slots_.push_back(slot);
  energy_[slot] = tracer_energy_[slot] = 0;
  groups_.reset_member(slot);
}

void Residuals::add_held(const HeldErrors& errors) {
  of_others_ = errors.residual;
  for (const RoughBody& body : errors.rough) {
    include(body.slot);
    (body.is_tracer ? tracer_energy_ : energy_)[body.slot] = body.residual;
    if (body.partner == body.slot) continue;
    include(body.partner);
    link(body.slot, body.partner);
  }
}

double Residuals::calm_limit(const Plan& plan) {
  return thresholds::calm_residual * tolerated_in_step(plan);
}

double Residuals::judge(const Plan& plan, double earlier) {
  tolerated_ = tolerated_in_step(plan);
  double total = of_others_;
  double worst_tracer = 0;
  for (const std::uint32_t slot : slots_) {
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
  for (const std::uint32_t slot : slots_) worst = std::max(worst, share_of(slot));
  bool has_widened = false;
  for (const std::uint32_t slot : slots_) {
    const double excess = share_of(slot) / std::min(thresholds::rough_residual, worst / 2);
    if (!(excess > 1)) continue;
    before_repeats_.emplace_back(slot, widening[slot]);
    has_widened |= widen(widening[slot], excess);
  }
  return has_widened;
}

void Residuals::adapt(std::vector<std::uint8_t>& widening) {
  for_each_index(slots_.size(), slots_per_batch, [&](std::size_t k) {
    const std::uint32_t slot = slots_[k];
    const double share = share_of(slot);
    if (share > thresholds::rough_residual) {
      widen(widening[slot], 1);
    } else if (share > thresholds::calm_residual) {
      widening[slot] = calm_steps * doublings_of(widening[slot]);
    } else {  // The wider a body, the more each step costs beside a repeat.
      widening[slot] -= std::min({int{widening[slot]}, doublings_of(widening[slot]), calm_steps});
    }
  });
  // Most errors come from one passage, which is over by now.
  for (auto [slot, before] : before_repeats_) {
    widen(before, 1);
    widening[slot] = std::min(widening[slot], before);
  }
  widening.back() = 0;  // The point mass has no row to keep one in.
}

NamedPair Residuals::roughest() {
  struct Worst : NamedPair {
    void operator+=(const Worst& other) { keep_worse(other); }
  };
  return sum_over<Worst>(slots_.size(), slots_per_batch, [&](std::size_t k, Worst& worst) {
    const std::uint32_t slot = slots_[k];
    const std::uint32_t head = groups_.find(slot);
    if (head != slot && slot + 1 < energy_.size()) worst.keep_worse({share_of(slot), head, slot});
  });
}

}  // namespace kickdrift::ladder
