// A stretch of the life of a star or a close pair, worked out ahead. It depends on its origin
// alone, so a checkpoint stores only that, and the run reads it at whatever times it needs.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/events.hpp"
#include "core/stellar_types.hpp"

namespace kickdrift::stellar {

/// How a leg is to be worked out. Times here and below count from its start.
struct Terms {
  Elements orbit;    ///< Of a pair.
  double until = 0;  ///< It goes at least so far, unless a star explodes or the two merge.
  double pace = 1;   ///< Massive stars take shorter steps.
  std::uint32_t seed = 1;
};

struct Origin {
  std::vector<Star> stars;  ///< One or two.
  Terms terms;
};

struct Knot {
  double time = 0;
  Star star;
  float radius = 0;  ///< At most that of its Roche lobe.
  /// In Msun/yr, since the last knot: what it takes from its companion, or less than 0 for a donor.
  float transfer_rate = 0;
};

struct OrbitKnot {
  Elements orbit;
  bool overflows = false;
};

/// What a kick depends on, besides the masses before and after.
struct Collapse {
  double carbon_core = 0;
  double fallback = 0;
  double sigma = 0;  ///< Negative for the gentle kinds, such as electron capture.
  double spin = 0;   ///< Of a black hole.
};

/// Something to log.
struct Mark {
  EventKind kind = EventKind::supernova;
  double time = 0;
  std::size_t side = 0;  ///< The donor, or the star that explodes.
  std::array<Aftermath, 2> before;
  std::array<Aftermath, 2> after;
  Elements orbit_before;
  Elements orbit_after;  ///< Not defined after a merger.
  Collapse collapse;
};

struct Leg {
  Terms terms;
  std::uint8_t sides = 1;
  /// Whether it ends in a merger or a supernova. Its last knots are then what those leave, and the
  /// ones before are the stars at the same time, with all done but the explosions.
  bool is_final = false;
  std::vector<Knot> knots;        ///< At each time, one for each side. The first are the origin.
  std::vector<OrbitKnot> orbits;  ///< At each time, for a pair.
  std::vector<Mark> marks;

  /// One that has yet to be worked out.
  static Leg at_origin(const Origin& origin) {
    Leg leg{origin.terms, static_cast<std::uint8_t>(origin.stars.size())};
    for (const Star& star : origin.stars) leg.knots.push_back({.star = star});
    if (leg.is_pair()) leg.orbits = {{origin.terms.orbit}};
    return leg;
  }

  Origin origin() const {
    Origin found{.terms = terms};
    for (std::size_t side = 0; side < sides; ++side) found.stars.push_back(knots[side].star);
    return found;
  }

  bool is_pair() const { return sides == 2; }
  std::size_t size() const { return knots.size() / sides; }
  const Knot& knot(std::size_t k, std::size_t side) const { return knots[k * sides + side]; }
  double length() const { return knots.back().time; }

  /// Past the end it is the last, or in a final leg the last but one.
  Knot at(double time, std::size_t side) const {
    const auto [k, weight] = place_of(time);
    Knot found = knot(k, side);
    if (k + (is_final ? 2 : 1) >= size()) return found;
    const Knot& next = knot(k + 1, side);
    Star& star = found.star;
    const auto blend = [share = weight](auto& value, auto to) { value += share * (to - value); };
    blend(star.mass, next.star.mass);
    if (next.star.type == star.type) {
      blend(star.track_mass, next.star.track_mass);
      blend(star.core_mass, next.star.core_mass);
      blend(star.age, next.star.age);
      blend(star.rotation, next.star.rotation);
      blend(found.radius, next.radius);
    } else {
      star.age += time - found.time;
    }
    found.time = time;
    found.transfer_rate = next.transfer_rate;
    return found;
  }

  OrbitKnot orbit_at(double time) const {
    const auto [k, weight] = place_of(time);
    OrbitKnot found = orbits[k];
    if (weight == 0) return found;
    const auto [a, e] = orbits[k + 1].orbit;
    found.orbit = {std::lerp(found.orbit.semi_major_axis, a, weight),
                   std::lerp(found.orbit.eccentricity, e, weight)};
    return found;
  }

 private:
  /// The last knot that is no later, and how far on it is to the next.
  std::pair<std::size_t, double> place_of(double time) const {
    const auto end = knots.end() - (is_final ? sides : 0);
    const auto next = std::ranges::upper_bound(knots.begin() + sides, end, time, {}, &Knot::time);
    const std::size_t k = (next - knots.begin()) / sides - 1;
    const double start = knot(k, 0).time;
    return {k, next == end ? 0 : std::max(time - start, 0.0) / (next->time - start)};
  }
};

}  // namespace kickdrift::stellar
