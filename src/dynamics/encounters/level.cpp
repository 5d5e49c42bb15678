#include "dynamics/encounters/level.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "dynamics/encounters/few_body.hpp"

namespace kickdrift::encounters {
namespace {

/// A group with more bodies, or more stars, is faster to nest than to solve at once.
constexpr std::size_t most_bodies = 6;
constexpr std::size_t most_stars = 16;

/// By then a step is 1e-12 of the first, and nesting does not part the stars.
constexpr int deepest = 20;

/// With fewer, waking a thread takes longer than the work.
constexpr std::size_t groups_per_task = 24;

}  // namespace

Splitting Splitting::nested() const {
  // The second bound matters only for a split radius that is far too large for its step.
  const double least = std::min(radii.least / 2, std::ldexp(8 * speed * std::abs(dt), depth));
  return {{least, radii.light_gm}, dt / 4, speed, accuracy, depth + 1};
}

void Level::prepare(Group group, const Splitting& splitting) {
  stars_ = group.stars;
  splitting_ = splitting;
  effort_ = {};
  knots_.tie(stars_, group.pairs, splitting.dt);
  const double duration = splitting.depth == 0 ? splitting.dt : 2 * splitting.dt;
  radii_.choose(group.pairs, knots_, splitting.radii, splitting.dt, duration);
  for (std::uint32_t i = 0; i < stars_.size(); ++i) stars_[i].radius = radii_.of_star(i);
  pairs_.clear();
  changes_.clear();
  for (const Pair& pair : group.pairs) {
    // Only the top level, where the sum has split all pairs alike, takes force back.
    const double chosen = radii_.of_pair(pair);
    const double radius = splitting.depth == 0 ? chosen : std::min(chosen, pair.radius);
    pairs_.push_back({pair.first, pair.second, radius});
    if (radius != pair.radius) changes_.push_back({pair.first, pair.second, {pair.radius, radius}});
  }
}

void Level::update_forces(double lookahead, std::span<const Vec3> base) {
  sums_.assign(base.begin(), base.end());
  sums_.resize(stars_.size());
  for (const auto& [i, j, shell] : changes_) {
    const Star& first = stars_[i];
    const Star& second = stars_[j];
    const Vec3 r =
        separation(first, second) + lookahead * (second.acceleration - first.acceleration);
    const Vec3 pull = shell.force_factor(norm_squared(r)) * r;
    sums_[i] += second.gm * pull;
    sums_[j] -= first.gm * pull;
  }
  for (std::size_t i = 0; i < stars_.size(); ++i) stars_[i].acceleration = sums_[i];
  knots_.share_accelerations(stars_);
  effort_.work += changes_.size() + stars_.size();
}

void Level::kick(double dt) {
  for (Star& star : stars_) star.velocity += dt * star.acceleration;
}

void Level::drift(double duration) {
  knots_.update_bodies(stars_);
  groups_.gather(stars_, pairs_, knots_, duration);
  efforts_.resize(groups_.size());
  const auto run = [&](const tbb::blocked_range<std::size_t>& range) {
    for (std::size_t k = range.begin(); k < range.end(); ++k)
      efforts_[k] = drift_group(k, duration);
  };
  const tbb::blocked_range<std::size_t> all(0, groups_.size(), groups_per_task);
  if (all.is_divisible()) {
    tbb::parallel_for(all, run);
  } else {
    run(all);
  }
  groups_.scatter(stars_, duration);
  for (const Effort& each : efforts_) effort_ += each;
  effort_.refuse_stall(pairs_.size());
}

Effort Level::drift_group(std::size_t index, double duration) {
  const Group group = groups_[index];
  const bool is_everything =
      splitting_.depth == 0 && group.stars.size() <= most_stars &&
      splitting_.radii.least > 1e3 * splitting_.speed * std::abs(splitting_.dt);
  const bool is_few = groups_.body_count(index) <= most_bodies && group.stars.size() <= most_stars;
  if (is_few || is_everything || splitting_.depth == deepest) {
    return drift_few_bodies(group, duration, splitting_.accuracy);
  }
  Level inner;
  inner.prepare(group, splitting_.nested());
  inner.update_forces(0);
  forward_step(inner, duration / 2);
  forward_step(inner, duration / 2);
  return inner.effort();
}

Culprits Level::roughest_pair() const {
  Culprits roughest;
  for (const Pair& pair : pairs_) {
    const Star& first = stars_[pair.first];
    const Star& second = stars_[pair.second];
    const double speed2 =
        norm_squared(knots_.body_of(pair.second).velocity - knots_.body_of(pair.first).velocity);
    const double rate2 = speed2 / (pair.radius * pair.radius);
    roughest.keep_worse({first.gm * second.gm / pair.radius * rate2 * rate2, first.id, second.id});
  }
  return roughest;
}

}  // namespace kickdrift::encounters
