#include "dynamics/ladder/slots.hpp"

namespace kickdrift::ladder {

void Slots::load(const State& state, double gravitational_constant, double pinned_gm) {
  const Particles& stars = state.stars;
  const std::size_t count = stars.size() + 1;
  gm.resize(count);
  std::ranges::transform(stars.mass, gm.begin(),
                         [&](double m) { return gravitational_constant * m; });
  position = stars.position;
  velocity = stars.velocity;
  gm.back() = pinned_gm;
  position.push_back(-stars.origin.position);
  velocity.push_back(-stars.origin.velocity);
  time.assign(count, state.clock.time);
  scale.assign(count, {});
  widening = state.widening;
  widening.resize(count);
  jerk = state.jerk;
  if (!jerk.empty()) jerk.resize(count);
  tree_.assign(count, single);
  forest_.clear();

  if (pinned_gm == 0) erase(pinned_slot());
  for (const Collision& collision : state.collisions) erase(collision.other_row);
  for (const Body& body : state.forest) {
    for (const Orbit& orbit : body.orbits) erase(orbit.second);
    put(body);
  }
}

void Slots::store(State& state) const {
  Particles& stars = state.stars;
  state.forest.clear();
  for (std::uint32_t slot = 0; slot < size(); ++slot) {
    if (has_orbits(slot)) {
      state.forest.push_back(at(slot));
    } else if (!is_empty(slot) && slot != pinned_slot()) {
      stars.position[slot] = position[slot];
      stars.position_low[slot] = {};
      stars.velocity[slot] = velocity[slot];
    }
  }
  state.widening.assign(widening.begin(), widening.end() - 1);
  state.jerk.assign(jerk.begin(), jerk.end() - (jerk.empty() ? 0 : 1));
}

Body Slots::at(std::uint32_t slot) const {
  Body body = has_orbits(slot) ? interior(slot) : Body{.row = row_of(slot)};
  body.centre = {gm[slot], position[slot], {}, velocity[slot]};
  return body;
}

void Slots::put(Body body) {
  const std::uint32_t slot = slot_of(body.row);
  if (body.orbits.empty() || !has_orbits(slot)) erase(slot);
  gm[slot] = body.centre.gm;
  position[slot] = body.centre.position;
  velocity[slot] = body.centre.velocity;
  if (body.orbits.empty()) {
    tree_[slot] = single;
    return;
  }
  if (!has_orbits(slot)) {
    tree_[slot] = forest_.size();
    forest_.emplace_back();
  }
  interior(slot) = std::move(body);
  measure(slot);
}

void Slots::erase(std::uint32_t slot) {
  if (has_orbits(slot)) {
    tree_[slot_of(forest_.back().row)] = tree_[slot];
    std::swap(interior(slot), forest_.back());
    forest_.pop_back();
  }
  tree_[slot] = empty;
  gm[slot] = 0;
  scale[slot] = {};
}

void Slots::measure(std::uint32_t slot) {
  scale[slot] = orbits::scale_of(orbits::tree_of(interior(slot)));
}

}  // namespace kickdrift::ladder
