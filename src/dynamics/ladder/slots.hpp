#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/state.hpp"
#include "orbits/tide.hpp"

namespace kickdrift::ladder {

/// A loop over fewer takes no longer than another thread needs to join in.
inline constexpr std::size_t slots_per_batch = 1024;

/// What the ladder moves, as columns with a slot for each star and a last one for the field's point
/// mass. A body is in the slot of the star that heads it, and those of its other stars are empty.
/// So joining and parting bodies renumbers nothing, and threads may change slots of their own.
class Slots {
 public:
  void assign(const Slots& other);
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
  bool is_empty(std::uint32_t slot) const { return content_[slot] == Content::nothing; }
  bool has_orbits(std::uint32_t slot) const { return content_[slot] == Content::tree; }

  /// Of one that has orbits. Its centre is stale.
  Body& interior(std::uint32_t slot) { return *trees_[slot]; }
  const Body& interior(std::uint32_t slot) const { return *trees_[slot]; }
  KeplerOrbit orbit_of(std::uint32_t one, std::uint32_t other) const {
    return {gm[one] + gm[other], position[other] - position[one], velocity[other] - velocity[one]};
  }
  Body at(std::uint32_t slot) const;
  void put(Body body);
  void erase(std::uint32_t slot);
  /// After its orbits have changed.
  void measure(std::uint32_t slot);

  /// Packs or unpacks all of a slot but its `interior` and its jerk.
  template <class Parcel>
  void carry(Parcel& parcel, std::uint32_t slot) {
    parcel.carry(content_[slot], gm[slot], position[slot], velocity[slot], widening[slot]);
    if (!has_orbits(slot)) {
      scale[slot] = {};
      return;
    }
    parcel.carry(scale[slot]);
    room_for_tree(slot);
  }

  std::vector<double> gm;
  std::vector<Vec3> position;  ///< Within a step, each body is at the end of its last drift.
  std::vector<Vec3> velocity;
  std::vector<orbits::OrbitScale> scale;  ///< Of no size for a star.
  std::vector<std::uint8_t> widening;
  std::vector<Vec3> jerk;  ///< May be empty.

 private:
  enum class Content : std::uint8_t { nothing, star, tree };

  void resize(std::size_t count);
  Body& room_for_tree(std::uint32_t slot);

  std::vector<Content> content_;
  std::vector<std::unique_ptr<Body>> trees_;  ///< A slot keeps its room when its tree is gone.
};

}  // namespace kickdrift::ladder
