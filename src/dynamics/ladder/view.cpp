#include "dynamics/ladder/view.hpp"

#include <boost/range/adaptor/reversed.hpp>

#include "core/parallel.hpp"
#include "dynamics/few_body/secular.hpp"
#include "dynamics/ladder/tides.hpp"

namespace kickdrift::ladder {
namespace {

using namespace orbits;

constexpr std::size_t bodies_per_batch = 64;

}  // namespace

Effort bring_up_to_date(State& state, const Plan& plan) {
  Forest& forest = state.forest;
  return sum_over<Effort>(forest.size(), bodies_per_batch, [&](std::size_t k, Effort& effort) {
    few_body::catch_up(forest[k], state.clock.time, plan.rules, effort);
  });
}

// Bodies are opened in the order of their rows, as the few-body solver does.
double fit_to_tides(State& state, const Plan& plan, double pinned_gm) {
  const Gravity gravity = plan.gravity.at(state.clock);
  const Points points = points_of(state, plan, pinned_gm);
  Forest& forest = state.forest;
  // First the centres of the forest, then the single stars, and last the stars of the forest. So
  // what one body sees lies between its own centre and its own stars.
  std::vector<bool> is_single(points.bodies.size(), true);
  PointMasses others;
  others.resize(state.stars.size() + 1 + forest.size());
  std::size_t count = 0;
  const auto add = [&](const Point& point) { others.set(count++, point.gm, point.position); };
  for (const Body& body : forest) {
    is_single[body.row == pinned_row ? is_single.size() - 1 : points.body_of_star[body.row]] =
        false;
    add(body.centre);
  }
  for (std::uint32_t k = 0; k < is_single.size(); ++k) {
    if (is_single[k]) add(star_at(points.bodies, k, gravity.constant).centre);
  }
  std::vector<std::size_t> own_stars;
  for (const Body& body : forest) {
    own_stars.push_back(count);
    for_each_star(body, [&](std::uint32_t /*row*/, const Point& star) { add(star); });
  }

  const double enough = thresholds::least_tidal_energy * plan.rules.tolerated();
  return sum_over<double>(forest.size(), 8, [&](std::size_t k, double& restored) {
    Body& body = forest[k];
    const bool feels_tide = has_tidal_energy(body, plan);
    double tidal = 0;
    for (int round = 0; round < 8; ++round) {
      if (feels_tide && round % 2 == 0)
        tidal = energy_in_tide(body, {others, k + 1, own_stars[k]}, state.stars.origin.position,
                               gravity.field);
      const double missing = body.energy - inner_energy(tree_of(body)) - tidal;
      if (!(std::abs(missing) > 1e-14 * std::abs(body.energy))) break;
      restored += rescale(body.orbits, missing);
      if (round % 2 == 0 && std::abs(missing) < enough) break;
    }
  });
}

void unfold_all(State& state, const Plan& plan) {
  Particles& stars = state.stars;
  for_each_index(state.forest.size(), bodies_per_batch,
                 [&](std::size_t k) { unfold(state.forest[k], stars); });
  for (const Collision& each : boost::adaptors::reverse(state.collisions)) {
    // Just beside its partner, where no sum of potentials divides by zero.
    const Vec3 place = stars.position[each.row];
    stars.position[each.other_row] = place + Vec3{1e-12 * (plan.length + norm(place)), 0, 0};
    stars.velocity[each.other_row] = stars.velocity[each.row];
  }
}

Points points_of(const State& state, const Plan& plan, double pinned_gm) {
  const Particles& stars = state.stars;
  const double constant = plan.gravity.constant;
  const auto pinned = static_cast<std::uint32_t>(stars.size());
  std::vector<const Body*> body_at(stars.size() + 1);
  for (const Body& body : state.forest) {
    for (const std::uint32_t row : rows_of(body)) body_at[std::min(row, pinned)] = &body;
  }
  Points points{{.origin = stars.origin}, std::vector<std::uint32_t>(stars.size() + 1)};
  for (std::uint32_t slot = 0; slot < stars.size() + (pinned_gm > 0 ? 1 : 0); ++slot) {
    const std::uint32_t row = slot == pinned ? pinned_row : slot;
    const Body* body = body_at[slot];
    if (body != nullptr && body->row != row) continue;
    points.body_of_star[slot] = points.bodies.size();
    const Point centre =
        body != nullptr ? body->centre : star_at(stars, row, constant, pinned_gm).centre;
    points.bodies.add(centre.gm / constant, centre.position, centre.velocity);
    if (centre.position_low == Vec3{}) continue;
    // Two stars that a process has just parted.
    points.bodies.position_low.resize(points.bodies.size());
    points.bodies.position_low.back() = centre.position_low;
  }
  if (!points.bodies.position_low.empty()) points.bodies.position_low.resize(points.bodies.size());
  for (const Body& body : state.forest) {
    for (const Orbit& orbit : body.orbits) {
      points.body_of_star[orbit.second] = points.body_of_star[std::min(body.row, pinned)];
    }
  }
  points.body_of_star.pop_back();
  return points;
}

Balance balance_of(const State& state, const Points& points, std::span<const double> potential,
                   const Plan& plan, double pinned_gm) {
  const Particles& stars = state.stars;
  const Gravity& gravity = plan.gravity;
  Balance balance{std::vector<double>(stars.size()),
                  total_energy(points.bodies, potential, gravity.field_at(state.clock))};
  long double inner = 0;
  for (const Body& body : state.forest) inner += body.energy / gravity.constant;
  balance.energy.total += static_cast<double>(inner);
  balance.energy.magnitude += 3 * std::abs(static_cast<double>(inner));

  for (std::size_t row = 0; row < stars.size(); ++row) {
    const std::uint32_t body = points.body_of_star[row];
    balance.potential[row] = potential[body];
    if (pinned_gm == 0 || body + 1 == points.bodies.size()) continue;
    balance.potential[row] +=
        pinned_gm / norm(points.bodies.separation(body, points.bodies.size() - 1));
  }
  for (const auto [i, j] : pairs_within(state.forest)) {
    const double per_mass = gravity.constant / norm(stars.separation(i, j));
    balance.potential[i] -= per_mass * stars.mass[j];
    balance.potential[j] -= per_mass * stars.mass[i];
  }
  return balance;
}

std::vector<RowPair> pairs_within(const Forest& forest) {
  std::vector<RowPair> pairs;
  for (const Body& body : forest) {
    const Rows rows = rows_of(body);
    for (std::size_t k = 1; k < rows.size(); ++k) {
      for (std::size_t i = body.row == pinned_row ? 1 : 0; i < k; ++i)
        pairs.push_back({rows[i], rows[k]});
    }
  }
  return pairs;
}

}  // namespace kickdrift::ladder
