// The passes of the ladder that go through the back end.
#include "core/stopwatch.hpp"
#include "dynamics/ladder/costs.hpp"
#include "dynamics/ladder/ladder.hpp"

namespace kickdrift::ladder {
namespace {

template <class Work>
void timed(double* seconds, const Work& work) {
  if (seconds == nullptr) return work();
  const Stopwatch stopwatch;
  work();
  *seconds += stopwatch.seconds();
}

}  // namespace

void Ladder::list_top(double dt) {
  residuals.reset(bodies.size());
  loaded_ = loaded_ == regroupings_.size() ? std::optional(0) : std::nullopt;
  regroupings_.clear();
  has_swung_.assign(bodies.is_empty(bodies.pinned_slot()) ? 0 : bodies.size(), 0);
  Rung& top = rungs_[0];
  top.members.clear();
  std::ranges::fill(bodies.time, frame.clock.time);
  for (std::uint32_t slot = 0; slot < bodies.size(); ++slot) {
    if (bodies.is_empty(slot)) continue;
    top.members.push_back({.probe = bodies.position[slot],
                           .gm = bodies.gm[slot],
                           .slot = slot,
                           .owes_field = !plan_.gravity.field.empty(),
                           .has_orbits = bodies.has_orbits(slot),
                           .velocity = bodies.velocity[slot]});
  }
  // The sum at the end of the last step has sorted the bodies as a resumed run would here.
  if (!loaded_) load_dense(0);
  for (std::size_t depth = 1; depth < summed_.size(); ++depth) {
    summed_[depth].clear();
    jerks_[depth].clear();
  }

  choose_widths(bodies, plan_, top.members);
  top.pairs.clear();
  search(0, dt);
  if (!grouping_.share_widths(top, bodies, dt)) return;
  top.pairs.clear();
  search(0, dt);
}

/// Adds to a dense rung the pairs that it has not had from above.
void Ladder::search(int depth, double dt) {
  Rung& rung = rungs_[depth];
  const Shell shell = shell_of(depth);
  const std::size_t count = rung.members.size();
  rung.unlisted = 1 / shell.outer;
  if (std::isinf(shell.inner)) {
    for (std::uint32_t second = 1; second < count; ++second) {
      for (std::uint32_t first = 0; first < second; ++first)
        rung.pairs.push_back({first, second, 0, 0});
    }
    return;
  }
  points_.resize(count);
  motions_.resize(count);
  numbers_.resize(count);
  const double reach = reach_of(0, 1, depth, plan_);
  for (std::size_t k = 0; k < count; ++k) {
    const std::uint32_t slot = rung.members[k].slot;
    const double width = depth == 0 ? rung.members[k].width : 1;
    const double size = bodies.scale[slot].size;
    points_[k] = bodies.position[slot];
    motions_[k] = bodies.velocity[slot];
    numbers_[k] = width == 1 && size == 0 ? reach : reach_of(size, width, depth, plan_);
  }
  if (loaded_ != regroupings_.size()) load_dense(depth);
  timed(times_ != nullptr ? &times_->search : nullptr,
        [&] { sums_->find_pairs(points_, motions_, numbers_, dt, found_); });
  (depth == 0 ? top_work : rung_work) += cost::search * static_cast<double>(count);
  rung_work += cost::found_pair * static_cast<double>(found_.size());

  // A wide body has all its pairs from the top.
  const auto is_wide = [&](RowPair pair) {
    return depth > 0 && rung.members[pair.first].width + rung.members[pair.second].width > 2;
  };
  known_.clear();
  for (const Pair& pair : rung.pairs) {
    if (!is_wide({pair.first, pair.second})) known_.push_back({pair.first, pair.second});
  }
  std::ranges::sort(known_);
  auto next = known_.begin();
  for (const RowPair pair : found_) {
    while (next != known_.end() && *next < pair) ++next;
    if (is_wide(pair) || (next != known_.end() && *next == pair)) continue;
    rung.pairs.push_back({pair.first, pair.second, rung.unlisted, 0});
  }
}

void Ladder::load_dense(int depth) {
  const Rung& rung = rungs_[depth];
  probes_.resize(rung.members.size());
  masses_.resize(rung.members.size());
  for (std::size_t k = 0; k < rung.members.size(); ++k) {
    probes_[k] = bodies.position[rung.members[k].slot];
    masses_[k] = rung.members[k].gm / plan_.gravity.constant;
  }
  timed(times_ != nullptr ? &times_->sums : nullptr, [&] { sums_->load(masses_, probes_); });
  loaded_ = regroupings_.size();
}

void Ladder::sum_dense(int depth, double displacement, bool ends_top_step) {
  Rung& rung = rungs_[depth];
  std::vector<Vec3>& summed = summed_[depth];
  if (summed.empty() || displacement != 0) {
    if (loaded_ != regroupings_.size() || (depth == 0 && ends_top_step)) load_dense(depth);
    const std::size_t count = rung.members.size();
    probes_.resize(count);
    std::ranges::transform(rung.members, probes_.begin(), &Member::probe);
    summed.resize(count);
    const auto sum = [&](const FieldView* field) {
      FieldPower power;
      timed(times_ != nullptr ? &times_->sums : nullptr,
            [&] { power = sums_->sum(shell_of(depth), field, probes_, summed); });
      return power;
    };
    const auto n = static_cast<double>(count);
    if (times_ != nullptr) ++times_->sum_count;
    if (depth == 0) {
      undisplaced_acceleration_ = frame.acceleration;
      frame.update_forces(plan_.gravity, displacement,
                          [&](const FieldView& view) { return sum(&view); });
      if (has_kicked_)
        top_work += plan_.sum_cost * (cost::summed_pair * n * n / 2) + cost::summed_body * n;
    } else {
      sum(nullptr);
      rung_work += plan_.sum_cost * cost::shell_body * n + cost::summed_body * n;
    }
  }
  for (std::size_t k = 0; k < summed.size(); ++k) rung.members[k].pull = summed[k];
}

}  // namespace kickdrift::ladder
