#pragma once

#include <optional>
#include <span>

#include "core/life.hpp"
#include "stellar/star.hpp"

namespace kickdrift::stellar {

/// A star as the run knows it.
struct Member {
  Life& life;
  std::uint64_t id = 0;
  double mass = 0;
};

/// What two stars that have met are left with. The second has no mass if they have merged.
struct Merger {
  std::array<double, 2> masses{};
  Elements orbit;  ///< In Rsun, if they have not.
  std::array<Vec3, 2> kicks;
  std::optional<Mark> supernova;
};

/// The rules by which the stars of one run live. Times are on the run's clock.
struct Population {
  Model model;
  bool evolves = false;  ///< If not, the stars stay as they are at `start`.
  ClosePhysics close_physics;
  double start = 0;
  double age = 0;  ///< At the start.
  std::uint64_t seed = 0;

  /// With relativity alone, all bodies are points, and merge as black holes.
  bool has_types() const { return evolves || close_physics.collisions; }

  double age_at(double time) const { return age + (evolves ? time - start : 0); }

  /// However slowly the stars move, they catch up after so many Myr.
  double patience(double time) const { return std::max(0.25, age_at(time) / 32); }

  /// As `star_of_type` makes it. Its future is yet to be planned.
  Life born(double mass, Type type, std::uint64_t id, double time) const;

  /// Makes a life go on from `star` at its own time, with a future that is yet to be planned.
  void become(Life& life, const Star& star) const;

  /// Starts a new leg at the life's time, which goes at least to `until`.
  void plan(Life& life, std::uint64_t id, double until) const;

  /// The same for a close pair, whose times must agree. `orbit` is in Rsun.
  void plan(Life& one, Life& other, std::uint64_t id, Elements orbit, double until) const;

  /// Works out its leg again from the origin, at least to `until`.
  void extend(Life& life, double until) const;

  /// The life of a star of a snapshot, from `start` on. It must still have the stored mass.
  Life carried_on(const StellarColumns& stored, std::size_t row, const Transfer* transfer,
                  double mass) const;

  /// For the lives of a checkpoint, which holds only the origins.
  void revive(std::span<Life> lives, std::span<const double> masses) const;

  /// Gives a new black hole its spin. Returns the kick, of which `axis` is the pole.
  Vec3 explode(Life& life, std::uint64_t id, const Mark& supernova, Vec3 axis) const;

  /// `one` is the heavier star, and becomes the product. `orbit`, in Rsun, and its `axis` are those
  /// on which they came.
  Merger merge(const Member& one, const Member& other, Elements orbit, Vec3 axis,
               bool must_merge) const;

  /// For a snapshot.
  StellarColumns columns(std::span<const Life> lives, std::span<const std::uint64_t> ids,
                         double time) const;
};

}  // namespace kickdrift::stellar
