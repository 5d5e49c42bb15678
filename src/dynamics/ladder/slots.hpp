#pragma once

#include <cstdint>
#include <vector>

#include "core/state.hpp"
#include "orbits/tide.hpp"

namespace kickdrift::ladder {

/// What the ladder moves, as columns with a slot for each star and a last one for the field's point
/// mass. A body is in the slot of the star that heads it, and those of its other stars are empty.
/// So joining and parting bodies renumbers nothing.
class Slots {
 public:
  /// `pinned_gm` is zero unless the point mass is a body.
  void load(const State& state, double gravitational_constant, double pinned_gm);
  /// Writes all but the rows of the stars that are in trees.
  void store(State& state) const;

  std::size_t size() const { return gm.size(); }
  std::uint32_t pinned_slot() const { return gm.size() - 1; }
  std::uint32_t slot_of(std::uint32_t row) const { return std::min(row, pinned_slot()); }
  std::uint32_t row_of(std::uint32_t slot) const {
    return slot == pinned_slot() ? pinned_row : slot;
  }
  bool is_empty(std::uint32_t slot) const { return tree_[slot] == empty; }
  bool has_orbits(std::uint32_t slot) const { return tree_[slot] < single; }

  /// Of one that has orbits. Its centre is stale.
  Body& interior(std::uint32_t slot) { return forest_[tree_[slot]]; }
  const Body& interior(std::uint32_t slot) const { return forest_[tree_[slot]]; }
  KeplerOrbit orbit_of(std::uint32_t one, std::uint32_t other) const {
    return {gm[one] + gm[other], position[other] - position[one], velocity[other] - velocity[one]};
  }
  Vec3 position_at(std::uint32_t slot, double when) const {
    return position[slot] + (when - time[slot]) * velocity[slot];
  }
  Body at(std::uint32_t slot) const;
  void put(Body body);
  void erase(std::uint32_t slot);
  /// After its orbits have changed.
  void measure(std::uint32_t slot);

  std::vector<double> gm;
  std::vector<Vec3> position;
  std::vector<Vec3> velocity;
  std::vector<double>
      time;  ///< Of the position. Within a step each body is at the end of its drift.
  std::vector<orbits::OrbitScale> scale;  ///< Of no size for a star.
  std::vector<std::uint8_t> widening;
  std::vector<Vec3> jerk;  ///< May be empty.

 private:
  static constexpr std::uint32_t empty = pinned_row;
  static constexpr std::uint32_t single = empty - 1;

  std::vector<std::uint32_t> tree_;  ///< An index into the forest, or one of those two.
  Forest forest_;                    ///< In no order.
};

}  // namespace kickdrift::ladder
