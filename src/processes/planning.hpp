// Keeps each star's leg ahead of the run, and true to the orbit that the star is on.
#pragma once

#include <functional>
#include <optional>

#include "stellar/population.hpp"

namespace kickdrift {

/// The times that plans must reach.
struct Foresight {
  double needed = 0;
  double wanted = 0;  ///< Once a new leg has to be worked out anyway.
  /// A star that overflows before this leaves the user's tracks.
  double acting = 0;
};

/// The first time from one to another at which a star `is_so`, as far as its knots tell.
template <class Test>
std::optional<double> first_time(const Life& life, double from, double to, const Test& is_so) {
  if (is_so(life.at(from))) return from;
  for (std::size_t k = 0; k < life.leg->size(); ++k) {
    const stellar::Knot& knot = life.leg->knot(k, life.side);
    const double time = life.since + knot.time;
    if (time > to) break;
    if (time > from && is_so(knot)) return time;
  }
  return to > from && is_so(life.at(to)) ? std::optional(to) : std::nullopt;
}

void plan_alone(const stellar::Population& population, Life& life, std::uint64_t id,
                const Foresight& foresight);

/// Two stars on a bound `orbit`, in Rsun, live as a pair while they are close enough to feel each
/// other and the orbit `is_undisturbed`, and otherwise alone.
void plan_binary(const stellar::Population& population, const stellar::Member& one,
                 const stellar::Member& other, Elements orbit,
                 const std::function<bool()>& is_undisturbed, const Foresight& foresight);

}  // namespace kickdrift
