#pragma once

#include <vector>

#include "orbits/close_range.hpp"
#include "orbits/tide.hpp"

namespace kickdrift::few_body {

/// What the regularised solver moves as one: a star, or a ring. That is a body whose outermost
/// orbit is averaged, and whose `orbits` lag behind the members below.
struct Member {
  Body body;
  double a = 0;
  OrbitShape shape;
  double lag = 0;
  bool is_quenched = false;
  orbits::ClosePair stars;  ///< If the ring is a binary.
  double inner_size = 0;
  double inner_energy = 0;  ///< Of all its orbits but the outermost.

  bool is_ring() const { return !body.orbits.empty(); }
  bool is_pinned() const { return body.row == pinned_row; }
  const Orbit& outer() const { return body.orbits.back(); }
  Elements elements() const { return {a, std::min(norm(shape.e), 1.0)}; }
  orbits::Ring ring() const { return {outer(), a, is_quenched}; }
  orbits::OrbitScale scale() const {
    const double gm = outer().kepler.gm;
    return {gm, a * (1 + norm(shape.e)) + inner_size, mean_motion(gm, a), is_pinned()};
  }
};

using Members = std::vector<Member>;

}  // namespace kickdrift::few_body
