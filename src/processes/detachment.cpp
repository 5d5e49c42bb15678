#include <algorithm>

#include "analysis/clusters.hpp"
#include "dynamics/tails/tails.hpp"
#include "processes/bodies.hpp"
#include "processes/processes.hpp"

namespace kickdrift {
namespace {

/// A body rejoins within this share of the distance, so that one at the edge does not flicker.
constexpr double rejoining_share = 0.9;

/// It looks so many intervals ahead, as the next may be longer than the last.
constexpr double intervals_ahead = 2;

/// A cluster has dissolved when it has fewer members, with less than this share of the mass.
constexpr std::size_t fewest_members = 16;
constexpr double least_bound_share = 0.1;

bool has_dissolved(const Diagnostics& cluster) {
  return cluster.bound_count < fewest_members &&
         cluster.bound_mass < least_bound_share * cluster.total_mass;
}

class Detachment final : public Process {
 public:
  Detachment(double distance, RunUnits units) : distance_(distance), units_(units) {}

  Changes act(const Moment& now, Notes& /*notes*/) const override {
    const State& state = now.state;
    const bool may_detach = now.is_census() || state.intervals == 1;
    if (!may_detach && state.tails.is_detached.empty()) return {};
    const std::size_t count = state.stars.size();
    std::vector<const Body*> tree_of(count);
    for (const Body& body : state.forest) {
      for (const std::uint32_t row : orbits::rows_of(body)) {
        if (row != pinned_row) tree_of[row] = &body;
      }
    }
    const std::vector<double> clearance = clearances(now, tree_of);
    std::vector<std::uint8_t> is_detached(count);
    std::vector<std::uint8_t> is_far(count);
    for (std::uint32_t row = 0; row < count; ++row) {
      // What is left of a dissolved cluster is a stretch of its tails, and nothing to come back to.
      is_detached[row] = state.tails.holds(row) && (clearance[row] > rejoining_share * distance_ ||
                                                    has_dissolved(now.diagnostics()));
      is_far[row] = !state.tails.holds(row) && clearance[row] > distance_;
    }
    if (may_detach) detach(now, is_far, tree_of, is_detached);
    for (std::uint32_t row = 0; row < count; ++row) {
      if ((is_detached[row] != 0) == state.tails.holds(row)) continue;
      return {.account = &EnergyBudget::removals, .is_detached = std::move(is_detached)};
    }
    return {};
  }

 private:
  /// How near each star's body will soon come to the stars that pull.
  std::vector<double> clearances(const Moment& now, std::span<const Body* const> tree_of) const {
    const Particles& stars = now.state.stars;
    const double ahead = now.timeline.direction() * intervals_ahead *
                         units_.from_clock(now.state.tuning.interval * now.timeline.dt);
    std::vector<double> nearest(stars.size(), HUGE_VAL);
    for (const auto& [gm, centre] :
         tails::attractors_of(now.state, now.gravity.constant, distance_)) {
      for (std::size_t row = 0; row < stars.size(); ++row) {
        const Body* tree = tree_of[row];
        const Vec3 position = tree != nullptr ? tree->centre.position : stars.position[row];
        const Vec3 velocity = tree != nullptr ? tree->centre.velocity : stars.velocity[row];
        nearest[row] = std::min(
            nearest[row], std::sqrt(closest_approach_squared(
                              position - centre.position, ahead * (velocity - centre.velocity))));
      }
    }
    return nearest;
  }

  /// Stars that orbit each other go only as a tree that needs no kicks. A wider pair must go on
  /// pulling to stay a pair, and so must any other cluster.
  static void detach(const Moment& now, std::span<const std::uint8_t> is_far,
                     std::span<const Body* const> tree_of, std::vector<std::uint8_t>& is_detached) {
    std::vector<BodyInCluster> leaving = bodies_of(now, is_far);
    std::erase_if(leaving, [&](const BodyInCluster& body) {
      const Body* tree = tree_of[body.rows.front()];
      if (body.is_member || tree == nullptr) return body.is_member || body.rows.size() > 1;
      return tree->orbits.back().motion == Motion::followed ||
             !std::ranges::is_permutation(orbits::rows_of(*tree), body.rows);
    });
    if (leaving.empty()) return;
    Diagnostics others = now.diagnostics();
    for (std::size_t row = 0; row < is_detached.size(); ++row)
      others.bound[row] |= is_detached[row];
    const Clusters clusters = find_clusters(now.state.stars, others, now.gravity);
    auto attached = std::ranges::count(is_detached, 0);
    for (const BodyInCluster& body : leaving) {
      if (clusters.of_star[body.rows.front()] != 0 || attached == std::ssize(body.rows)) continue;
      for (const std::uint32_t row : body.rows) is_detached[row] = 1;
      attached -= std::ssize(body.rows);
    }
  }

  double distance_;
  RunUnits units_;
};

}  // namespace

std::unique_ptr<Process> make_detachment(double distance, RunUnits units) {
  return std::make_unique<Detachment>(distance, units);
}

}  // namespace kickdrift
