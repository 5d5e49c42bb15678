#include "processes/bodies.hpp"

#include <map>
#include <numbers>

#include "core/thresholds.hpp"
#include "orbits/tide.hpp"

namespace kickdrift {

BodyInCluster body_of(const Moment& now, std::vector<std::uint32_t> rows) {
  const Particles& stars = now.state.stars;
  const Diagnostics& cluster = now.diagnostics();
  double mass = 0;
  for (const std::uint32_t i : rows) mass += stars.mass[i];

  Vec3 position = -cluster.centre.position;
  Vec3 velocity = -cluster.centre.velocity;
  double potential = 0;
  for (const std::uint32_t i : rows) {
    const double share = mass > 0 ? stars.mass[i] / mass : 1.0 / rows.size();
    position += share * stars.position[i];
    velocity += share * stars.velocity[i];
    potential += share * now.potential[i];
    for (const std::uint32_t j : rows) {
      if (j == i || stars.mass[j] == 0) continue;
      const double distance = std::hypot(norm(stars.separation(i, j)), now.gravity.softening);
      potential += share * now.gravity.constant * stars.mass[j] / distance;
    }
  }
  const bool is_member = cluster.bound[rows.front()] != 0;
  return {std::move(rows), norm(position), norm(velocity), norm_squared(velocity) / 2 + potential,
          is_member};
}

std::vector<BodyInCluster> bodies_of(const Moment& now, std::span<const std::uint8_t> wanted) {
  const std::vector<std::uint32_t>& body_of_star = now.diagnostics().body_of_star;
  std::map<std::uint32_t, std::vector<std::uint32_t>> rows_of_body;
  for (std::uint32_t row = 0; row < wanted.size(); ++row) {
    if (wanted[row] != 0) rows_of_body[body_of_star[row]];
  }
  for (std::uint32_t row = 0; row < wanted.size(); ++row) {
    const auto body = rows_of_body.find(body_of_star[row]);
    if (body != rows_of_body.end()) body->second.push_back(row);
  }
  std::vector<BodyInCluster> bodies;
  bodies.reserve(rows_of_body.size());
  for (auto& [index, rows] : rows_of_body) bodies.push_back(body_of(now, std::move(rows)));
  return bodies;
}

Participant participant(const State& state, std::uint32_t row) {
  Participant star{state.stars.ids[row], state.stars.mass[row]};
  if (!state.lives.empty()) star.type = state.lives[row].type;
  return star;
}

std::uint32_t row_of(const Particles& stars, const Participant& star) {
  return std::ranges::find(stars.ids, star.id) - stars.ids.begin();
}

Event event_of(const Moment& now, EventKind kind, RowPair pair) {
  Event event{.time = now.time(), .kind = kind, .star = participant(now.state, pair.first)};
  std::vector<std::uint32_t> rows{pair.first};
  if (pair.second != pair.first) {
    event.other = participant(now.state, pair.second);
    rows.push_back(pair.second);
  }
  const BodyInCluster body = body_of(now, std::move(rows));
  event.distance = body.distance;
  event.speed = body.speed;
  event.is_member = body.is_member;
  return event;
}

KeplerOrbit relative_orbit(const Particles& stars, RowPair pair, double gravitational_constant) {
  const auto [i, j] = pair;
  return {gravitational_constant * (stars.mass[i] + stars.mass[j]), stars.separation(i, j),
          stars.velocity[j] - stars.velocity[i]};
}

Elements elements_of(const Moment& now, RowPair pair) {
  return relative_orbit(now.state.stars, pair, now.gravity.constant).elements();
}

Disturbances::Disturbances(const Moment& now) : now_(now), body_of_(now.state.stars.size()) {
  for (const Body& body : now.state.forest) {
    for (const std::uint32_t row : orbits::rows_of(body)) {
      if (row != pinned_row) body_of_[row] = &body;
    }
  }
}

bool Disturbances::is_undisturbed(RowPair pair, const Elements& orbit) const {
  const Particles& stars = now_.state.stars;
  const auto [i, j] = pair;
  const double mass = stars.mass[i] + stars.mass[j];
  const Vec3 centre = stars.position[i] + stars.mass[j] / mass * stars.separation(i, j);
  double tide = 0;
  const auto add = [&](std::uint32_t row) {
    if (row == pair.first || row == pair.second || row == pinned_row) return;
    const double r2 = norm_squared(stars.position[row] - centre);
    tide += now_.gravity.constant * stars.mass[row] / (r2 * std::sqrt(r2));
  };
  if (const Body* body = body_of_[i]; body != nullptr && body == body_of_[j]) {
    tide = body->near_tide + body->far_tide;
    std::ranges::for_each(orbits::rows_of(*body), add);
  } else {
    for (std::uint32_t row = 0; row < stars.size(); ++row) add(row);  // Such slow pairs are few.
  }
  const orbits::OrbitScale scale{now_.gravity.constant * mass,
                                 orbit.semi_major_axis * (1 + orbit.eccentricity)};
  return orbits::strength_of(scale, tide) < thresholds::strongest_logged_tide;
}

Forest hierarchies_of(const State& state, double gravitational_constant, double longest_period) {
  Forest bodies = state.forest;
  std::vector<std::uint32_t> index_of(state.stars.size(), pinned_row);
  for (std::uint32_t k = 0; k < bodies.size(); ++k) {
    for (const std::uint32_t row : orbits::rows_of(bodies[k])) {
      if (row != pinned_row) index_of[row] = k;
    }
  }
  std::vector<RowPair> pairs;
  for (const auto [first, second] : state.bound_pairs) {
    for (const std::uint32_t row : {first, second}) {
      if (index_of[row] != pinned_row) continue;
      index_of[row] = bodies.size();
      bodies.push_back(orbits::star_at(state.stars, row, gravitational_constant));
    }
    pairs.push_back({index_of[first], index_of[second]});
  }
  orbits::nest(bodies, pairs, [&](const Orbit& orbit) {
    return orbit.kepler.frequency() * longest_period > 2 * std::numbers::pi;
  });
  std::erase_if(bodies, [](const Body& body) { return body.orbits.empty(); });
  return bodies;
}

void add_shifts(const Body& before, const Body& after, std::span<PhasePoint> shifts) {
  for (const auto& [body, sign] : {std::pair{&before, -1.0}, {&after, 1.0}}) {
    const double factor = sign;
    orbits::for_each_star(orbits::tree_of(*body), body->row, {},
                          [&](std::uint32_t row, const Point& star) {
                            if (row == pinned_row) return;
                            shifts[row].position += factor * star.position;
                            shifts[row].velocity += factor * star.velocity;
                          });
  }
}

void remove_vanished(const Particles& stars, Changes& changes) {
  for (const Changes::Edit& edit : changes.edits) {
    if (edit.mass == 0 && stars.mass[edit.row] > 0) changes.removed.push_back(edit.row);
  }
  if (changes.removed.size() == stars.size()) changes.removed.erase(changes.removed.begin());
}

}  // namespace kickdrift
