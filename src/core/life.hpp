#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/events.hpp"
#include "core/stellar_types.hpp"
#include "kickdrift/vec3.hpp"

namespace kickdrift {

/// What a star is besides a point mass.
struct Life {
  stellar::Star star;
  double initial_mass = 0;  ///< Of all the stars that have merged into it.
  Vec3 spin;                ///< c J / G m² of a black hole.
  std::uint64_t draws = 0;  ///< Of random numbers, so far.

  // As they were when its mass was last brought up to date.
  stellar::Type type = stellar::Type::none;
  double radius = 0;  ///< In Rsun.

  bool operator==(const Life&) const = default;
};

/// What stars that come very close do besides pulling on each other as Newton's points.
struct ClosePhysics {
  bool collisions = false;
  bool relativity = false;

  bool any() const { return collisions || relativity; }
};

/// Two stars that have met. The first has both masses, and the second waits at its place with none,
/// until a process makes their product.
struct Collision {
  std::uint32_t row = 0;
  std::uint32_t other_row = 0;
  double share = 0;  ///< The second's, of their mass.
  Elements orbit;    ///< On which they came,
  Vec3 axis;         ///< and its angular momentum.
  double time = 0;   ///< From the start of the run, in its units.
};

/// What a snapshot holds of the stars' lives, in solar units and K. Each array may be empty.
struct StellarColumns {
  std::vector<std::uint8_t> type;
  std::vector<double> radius;
  std::vector<double> luminosity;
  std::vector<double> temperature;
  std::vector<double> initial_mass;
  std::vector<Vec3> spin;

  // What lets another run carry the stars on.
  std::vector<stellar::Star> stars;
  std::vector<std::uint64_t> draws;
  double metallicity = 0;
  std::string tracks_hash;
};

}  // namespace kickdrift
