#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "kickdrift/vec3.hpp"

namespace kickdrift {

/// Where something is and how it moves.
struct PhasePoint {
  Vec3 position;
  Vec3 velocity;

  bool operator==(const PhasePoint&) const = default;
};

/// A set of stars at one instant, one entry a star in each array.
///
/// The units are those of a snapshot: Msun, pc and km/s in a physical run, and the run's own, with
/// G = 1, otherwise.
struct Particles {
  std::vector<std::uint64_t> ids;
  std::vector<double> mass;
  std::vector<Vec3> position;  ///< Relative to `origin`.
  std::vector<Vec3> velocity;  ///< Relative to `origin`.

  /// What rounding took from `position`, which matters in the tightest binaries. May be empty.
  std::vector<Vec3> position_low;

  /// Indices into `component_names`. Both are empty if the stars are all of one kind.
  std::vector<std::uint32_t> component;
  std::vector<std::string> component_names;

  /// The frame's origin, in the galaxy's frame.
  PhasePoint origin;

  std::size_t size() const { return mass.size(); }

  /// Appends a star whose ID is its row, counted from 0.
  void add(double star_mass, Vec3 star_position, Vec3 star_velocity) {
    ids.push_back(size());
    mass.push_back(star_mass);
    position.push_back(star_position);
    velocity.push_back(star_velocity);
  }

  /// The vector from star `i` to star `j`, with all the digits that are stored.
  Vec3 separation(std::size_t i, std::size_t j) const {
    const Vec3 high = position[j] - position[i];
    return position_low.empty() ? high : high + (position_low[j] - position_low[i]);
  }

  bool operator==(const Particles&) const = default;
};

}  // namespace kickdrift
