#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/events.hpp"
#include "core/leg.hpp"
#include "kickdrift/vec3.hpp"

namespace kickdrift {

/// What a star is besides a point mass.
struct Life {
  /// Null for a tracer, a planet or a brown dwarf, which never change. A close pair shares one.
  std::shared_ptr<const stellar::Leg> leg;
  double since = 0;  ///< When that starts, on the user's clock.
  double time = 0;   ///< Up to which it has lived.
  std::uint32_t marks_passed = 0;
  std::uint8_t side = 0;  ///< Which star of its leg it is.

  stellar::Type type = stellar::Type::none;  ///< At that time, as is the next.
  double radius = 0;                         ///< In Rsun.

  double initial_mass = 0;  ///< Of all the stars that have merged into it.
  Vec3 spin;                ///< c J / G m² of a black hole.
  std::uint64_t draws = 0;  ///< Of random numbers, so far.

  /// The same for the two stars of a close pair, and 0 for a star that lives alone.
  std::uint32_t pair() const { return leg && leg->is_pair() ? leg->terms.seed : 0; }

  stellar::Knot at(double when) const { return leg->at(when - since, side); }
  /// What a new leg does at once is still to come until its marks have been passed.
  stellar::Knot now() const {
    const bool is_to_come =
        time == since && marks_passed == 0 && !leg->marks.empty() && leg->marks.front().time == 0;
    return is_to_come ? leg->knot(0, side) : at(time);
  }

  /// Of a pair, in the same way.
  stellar::OrbitKnot planned_orbit(double when) const {
    return when == since && marks_passed == 0 ? leg->orbits.front() : leg->orbit_at(when - since);
  }

  /// Whether it is in an episode of mass transfer.
  bool overflows() const {
    return marks_passed > 0 && leg->marks.at(marks_passed - 1).kind == EventKind::mass_transfer;
  }

  double end() const { return since + leg->length(); }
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

/// A star in the midst of mass transfer. COSMIC can take that up only from before it began.
struct Transfer {
  std::uint64_t id = 0;
  std::uint8_t side = 0;
  double elapsed = 0;
  stellar::Origin origin;
};

/// What a snapshot holds of the stars' lives, in solar units and K. Each array may be empty.
struct StellarColumns {
  std::vector<std::uint8_t> type;
  std::vector<double> radius;
  std::vector<double> luminosity;
  std::vector<double> temperature;
  std::vector<double> initial_mass;
  std::vector<double> core_mass;
  std::vector<double> rotation_period;  ///< In days.
  std::vector<double> transfer_rate;    ///< In Msun/yr.
  std::vector<Vec3> spin;
  double turn_off_mass = not_defined;

  // What lets another run carry the stars on.
  std::vector<stellar::Star> stars;
  std::vector<Transfer> transfers;
  std::vector<std::uint64_t> draws;
  double metallicity = 0;
  double age = 0;                   ///< Of the population, in Myr,
  std::optional<double> first_age;  ///< and at the start of the run.
  std::string tracks_hash;          ///< Of the user's table, if there is one.
};

}  // namespace kickdrift
