#include <algorithm>

#include "analysis/clusters.hpp"
#include "core/constants.hpp"
#include "core/pairs/peters.hpp"
#include "processes/bodies.hpp"
#include "processes/life_events.hpp"
#include "processes/processes.hpp"

namespace kickdrift {
namespace {

/// A row for one star of a body. It names the star's companions, the nearest first.
Event removal_of(const Moment& now, const BodyInCluster& body, std::uint32_t row) {
  const Particles& stars = now.state.stars;
  std::vector<std::uint32_t> others = body.rows;
  std::erase(others, row);
  std::ranges::stable_sort(
      others, {}, [&](std::uint32_t other) { return norm_squared(stars.separation(row, other)); });
  Event event{.time = now.time(),
              .kind = EventKind::removal,
              .star = participant(now.state, row),
              .distance = body.distance,
              .speed = body.speed,
              .is_member = false};
  if (others.empty()) return event;
  event.other = participant(now.state, others[0]);
  if (others.size() > 1) event.third = participant(now.state, others[1]);
  const Elements orbit = elements_of(now, {row, others[0]});
  if (!(orbit.semi_major_axis > 0)) return event;
  event.after = orbit;
  const auto is_remnant = [](const Participant& star) {
    return star.type && stellar::is_remnant(*star.type);
  };
  if (is_remnant(event.star) && is_remnant(*event.other)) {
    using namespace constants;
    const RelativisticPair pair{gravity * event.star.mass, gravity * event.other->mass,
                                speed_of_light};
    event.merger_time = event.time + peters::merger_time(pair, orbit) * time_unit_in_myr;
  }
  return event;
}

class EscaperRemoval final : public Process {
 public:
  explicit EscaperRemoval(double distance) : distance_(distance) {}

  Changes act(const Moment& now, Notes& /*notes*/) const override {
    if (!now.is_census()) return {};
    const Particles& stars = now.state.stars;
    const Diagnostics& cluster = now.diagnostics();
    std::vector<std::uint8_t> is_far(stars.size());
    for (std::size_t i = 0; i < stars.size(); ++i) {
      is_far[i] =
          cluster.bound[i] == 0 && norm(stars.position[i] - cluster.centre.position) > distance_;
    }
    std::vector<BodyInCluster> leaving = bodies_of(now, is_far);
    std::erase_if(leaving, [&](const BodyInCluster& body) { return body.distance <= distance_; });
    if (leaving.empty()) return {};
    const Clusters clusters = find_clusters(stars, cluster, now.gravity);
    std::erase_if(leaving, [&](const BodyInCluster& body) {
      const std::uint32_t row = body.rows.front();
      const auto is_near = [&](Vec3 centre) {
        return norm(stars.position[row] - centre) <= distance_;
      };
      return clusters.of_star[row] != 0 || std::ranges::any_of(clusters.other_centres, is_near);
    });

    // A run needs a star, so if all are far from their common centre the nearest body stays.
    std::size_t count = 0;
    for (const BodyInCluster& body : leaving) count += body.rows.size();
    if (count == stars.size()) {
      leaving.erase(std::ranges::min_element(leaving, {}, &BodyInCluster::distance));
    }

    Changes changes{.account = &EnergyBudget::removals};
    for (const BodyInCluster& body : leaving) {
      std::ranges::copy(transfers_ended_by(now, body.rows), std::back_inserter(changes.events));
      for (const std::uint32_t row : body.rows) {
        changes.removed.push_back(row);
        changes.events.push_back(removal_of(now, body, row));
      }
    }
    return changes;
  }

 private:
  double distance_;
};

}  // namespace

std::unique_ptr<Process> make_escaper_removal(double distance) {
  return std::make_unique<EscaperRemoval>(distance);
}

}  // namespace kickdrift
