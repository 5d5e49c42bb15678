#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/state.hpp"

namespace kickdrift {

/// The two stars that did the most of something, so that a message can name them.
struct NamedPair {
  double weight = 0;
  std::uint32_t first_row = 0;
  std::uint32_t second_row = 0;

  void keep_worse(const NamedPair& other) {
    if (other.weight > weight) *this = other;
  }
};

/// "stars 3 and 7", by their IDs.
std::string name_of(const NamedPair& pair, const Particles& stars);

/// The work of moving some stars, and what happened among them.
struct Effort {
  double work = 0;      ///< In pair forces of the few-body solver.
  NamedPair costliest;  ///< The closest pair of the few bodies that took the most work.

  // Of energy, times G.
  double gain_by_relativity = 0;
  double gain_by_collisions = 0;
  double restored = 0;  ///< By rescaling orbits.

  std::vector<Collision> collisions;

  Effort& operator+=(const Effort& other) {
    work += other.work;
    costliest.keep_worse(other.costliest);
    gain_by_relativity += other.gain_by_relativity;
    gain_by_collisions += other.gain_by_collisions;
    restored += other.restored;
    collisions.insert(collisions.end(), other.collisions.begin(), other.collisions.end());
    return *this;
  }
};

/// Adds an effort to a state's books.
void book(const Effort& effort, double gravitational_constant, State& state);

/// A few stars cannot be moved on. The ladder makes an AccuracyError of it, with their IDs.
struct Impasse {
  enum class Cause { too_fast, coincident, at_centre };
  Cause cause;
  NamedPair stars;
};

}  // namespace kickdrift
