#include "dynamics/ladder/slots.hpp"

#include "core/parallel.hpp"

namespace kickdrift::ladder {
namespace {

constexpr std::size_t trees_per_batch = 64;

}  // namespace

void Slots::resize(std::size_t count) {
  gm.resize(count);
  position.resize(count);
  velocity.resize(count);
  scale.resize(count);
  content_.resize(count);
  trees_.resize(count);
}

Body& Slots::room_for_tree(std::uint32_t slot) {
  if (!trees_[slot]) trees_[slot] = std::make_unique<Body>();
  return *trees_[slot];
}

void Slots::assign(const Slots& other) {
  resize(other.size());
  widening = other.widening;
  jerk.resize(other.jerk.size());
  for_each_range(size(), slots_per_batch, [&](std::size_t first, std::size_t end) {
    const auto copy = [&](auto column) {
      std::copy_n(&(other.*column)[first], end - first, &(this->*column)[first]);
    };
    copy(&Slots::gm);
    copy(&Slots::position);
    copy(&Slots::velocity);
    copy(&Slots::scale);
    copy(&Slots::content_);
    if (!jerk.empty()) copy(&Slots::jerk);
    for (std::uint32_t slot = first; slot < end; ++slot) {
      if (has_orbits(slot)) room_for_tree(slot) = other.interior(slot);
    }
  });
}

void Slots::load(const State& state, double gravitational_constant, double pinned_gm) {
  const Particles& stars = state.stars;
  const std::size_t count = stars.size() + 1;
  resize(count);
  for_each_index(stars.size(), slots_per_batch, [&](std::size_t row) {
    gm[row] = gravitational_constant * stars.mass[row];
    position[row] = stars.position[row];
    velocity[row] = stars.velocity[row];
    scale[row] = {};
    content_[row] = Content::star;
  });
  put({{pinned_gm, -stars.origin.position, {}, -stars.origin.velocity}, pinned_row});
  widening = state.widening;
  widening.resize(count);
  jerk.assign(state.jerk.empty() ? 0 : count, {});
  std::ranges::copy(state.jerk, jerk.begin());

  if (pinned_gm == 0) erase(pinned_slot());
  for (const Collision& collision : state.collisions) erase(collision.other_row);
  for_each_index(state.forest.size(), trees_per_batch, [&](std::size_t k) {
    for (const Orbit& orbit : state.forest[k].orbits) erase(orbit.second);
    put(state.forest[k]);
  });
}

void Slots::store(State& state) const {
  Particles& stars = state.stars;
  state.forest.resize(std::ranges::count(content_, Content::tree));
  for (std::uint32_t slot = 0, k = 0; slot < size(); ++slot) {
    if (has_orbits(slot)) state.forest[k++].row = slot;
  }
  for_each_index(state.forest.size(), trees_per_batch,
                 [&](std::size_t k) { state.forest[k] = at(state.forest[k].row); });
  for_each_index(pinned_slot(), slots_per_batch, [&](std::size_t slot) {
    if (content_[slot] != Content::star) return;
    stars.position[slot] = position[slot];
    stars.position_low[slot] = {};
    stars.velocity[slot] = velocity[slot];
  });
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
  gm[slot] = body.centre.gm;
  position[slot] = body.centre.position;
  velocity[slot] = body.centre.velocity;
  content_[slot] = body.orbits.empty() ? Content::star : Content::tree;
  scale[slot] = {};
  if (body.orbits.empty()) return;
  room_for_tree(slot) = std::move(body);
  measure(slot);
}

void Slots::erase(std::uint32_t slot) {
  content_[slot] = Content::nothing;
  gm[slot] = 0;
  scale[slot] = {};
}

void Slots::measure(std::uint32_t slot) {
  scale[slot] = orbits::scale_of(orbits::tree_of(interior(slot)));
}

}  // namespace kickdrift::ladder
