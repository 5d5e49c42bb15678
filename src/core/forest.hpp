// Stars that are joined by orbits into trees. src/orbits has all that is done with them.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/kepler_orbit.hpp"
#include "core/two_sum.hpp"

namespace kickdrift {

/// Stands for a row where the body is the field's point mass, which pulls but cannot be moved.
inline constexpr std::uint32_t pinned_row = std::numeric_limits<std::uint32_t>::max();

struct Point {
  double gm = 0;  ///< G times its mass.
  Vec3 position;
  Vec3 position_low;  ///< What rounding took from `position`.
  Vec3 velocity;

  /// Loses no digit, so a binary 1e-9 wide stays whole wherever it goes.
  void move(Vec3 displacement) {
    const ExactSum moved = two_sum(position, displacement);
    const ExactSum total = two_sum(moved.rounded, position_low + moved.lost);
    position = total.rounded;
    position_low = total.lost;
  }
};

inline Vec3 separation(const Point& from, const Point& to) {
  return (to.position - from.position) + (to.position_low - from.position_low);
}

/// Checkpoints store these numbers.
enum class Motion : std::uint8_t {
  followed,  ///< Turn by turn. Its vectors are the true ones.
  averaged,  ///< Its vectors are those of the mean orbit, which tides turn.
  secular,   ///< Averaged, within a stable multiple whose outer orbit is or was averaged too.
};

/// What is known of a multiple from its past.
struct Record {
  double cycle_angle = 0;    ///< How far its fastest cycle has gone while it was secular.
  double followed_time = 0;  ///< For so long it has been followed and has kept its proportions:
  double axis = 0;           ///< the outer semi-major axis over the inner one,
  double pericentre = 0;     ///< and the outer pericentre over the same.
};

/// The orbit of two parts about each other. Each is a star or has orbits of its own, and goes by
/// the row of the star that heads it.
struct Orbit {
  std::uint32_t first = 0;  ///< The heavier part when they were joined. It heads the whole.
  std::uint32_t second = 0;
  std::uint32_t orbits_in_second = 0;
  Motion motion = Motion::followed;
  double first_gm = 0;
  double second_gm = 0;
  KeplerOrbit kepler;
  Record record;  ///< If a part has orbits of its own.

  bool is_pinned() const { return first == pinned_row; }
  /// How far the centre lies from the first part toward the second.
  double share() const { return is_pinned() ? 0 : second_gm / kepler.gm; }
  double reduced_gm() const { return second_gm * (1 - share()); }
  /// Times G.
  double energy() const { return reduced_gm() * kepler.energy(); }
};

/// Those within the first part, then those within the second, and last their own.
using Orbits = boost::container::small_vector<Orbit, 1>;

/// What the ladder moves as one point: a star, or a binary or multiple that is too fast for its
/// kicks. The rest of the members matter only if it has orbits.
struct Body {
  Point centre;
  std::uint32_t row = 0;
  Orbits orbits;
  /// G times all that its stars have beyond the energy of a point at their centre. It includes the
  /// energy of the tide on them, so joining and parting them keeps the total.
  double energy = 0;
  double epoch = 0;       ///< The time of `orbits`, which wait until somebody asks for them.
  double quiet_time = 0;  ///< For so long after that, nothing can happen within it.
  OrbitShape turn;        ///< Of the outermost orbit by tides, since `epoch`.
  double near_tide = 0;   ///< The sum of G m / d^3 over its neighbours, at the end of a step.
  double far_tide = 0;    ///< The size of the tide of all else, when that was last sampled,
  double far_time = 0;    ///< which was then.
};

/// The bodies of more than one star, in the order of their rows.
using Forest = std::vector<Body>;

}  // namespace kickdrift
