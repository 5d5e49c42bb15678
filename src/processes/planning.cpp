#include "processes/planning.hpp"

#include <algorithm>
#include <cmath>

namespace kickdrift {
namespace {

using stellar::Member;

/// Beyond so many of its radii, COSMIC gives a star no tides, and a companion of its own mass
/// catches 1e-4 of its wind.
constexpr double reach_in_radii = 300;

/// In Rsun. Beyond it, gravitational waves cannot bring a white dwarf to contact within an
/// interval.
constexpr double least_reach = 30;

/// A leg is worked out anew once the pericentre or the axis has strayed from it by this share.
/// Tides hold the orbit of a pair that overflows, against all but a close encounter.
constexpr double most_straying = 0.01;
constexpr double most_straying_in_overflow = 0.1;

double pericentre_of(Elements orbit) { return orbit.semi_major_axis * (1 - orbit.eccentricity); }

bool reaches(const Life& life, const Foresight& foresight) {
  return life.leg->is_final || (life.leg->size() > 1 && life.end() >= foresight.needed);
}

bool is_on_track(const Life& life) { return life.now().star.guide != stellar::Star::cosmic; }

bool is_within_reach(double radius, Elements orbit) {
  return pericentre_of(orbit) < std::max(reach_in_radii * radius, least_reach);
}

/// For two stars that have been living alone. Winds widen their orbit meanwhile.
bool will_interact(const Member& one, const Member& other, Elements orbit,
                   const Foresight& foresight) {
  const bool has_tracks = is_on_track(one.life) || is_on_track(other.life);
  const double mass = one.mass + other.mass;
  const auto does = [&](const Member& star, const Member& companion) {
    if (!has_tracks) {
      return first_time(
          star.life, star.life.time, foresight.needed,
          [&](const stellar::Knot& knot) { return is_within_reach(knot.radius, orbit); });
    }
    return first_time(star.life, star.life.time, foresight.acting, [&](const stellar::Knot& knot) {
      const double pericentre = pericentre_of(orbit) * mass / (knot.star.mass + companion.mass);
      return knot.radius > pericentre * stellar::roche_lobe(knot.star.mass, companion.mass);
    });
  };
  return does(one, other) || does(other, one);
}

bool has_strayed(Elements orbit, const stellar::OrbitKnot& planned) {
  const double most = planned.overflows ? most_straying_in_overflow : most_straying;
  return std::abs(orbit.semi_major_axis / planned.orbit.semi_major_axis - 1) > most ||
         std::abs(pericentre_of(orbit) / pericentre_of(planned.orbit) - 1) > most;
}

}  // namespace

void plan_alone(const stellar::Population& population, Life& life, std::uint64_t id,
                const Foresight& foresight) {
  if (!life.leg) return;
  if (life.leg->is_pair() || !reaches(life, foresight)) population.plan(life, id, foresight.wanted);
}

void plan_binary(const stellar::Population& population, const Member& one, const Member& other,
                 Elements orbit, const std::function<bool()>& is_undisturbed,
                 const Foresight& foresight) {
  Life& first = one.life;
  Life& second = other.life;
  const auto part = [&] {
    plan_alone(population, first, one.id, foresight);
    plan_alone(population, second, other.id, foresight);
  };
  // Two neutron stars or black holes do nothing but radiate, which the integrator sees to.
  const bool is_inert = !first.leg || !second.leg ||
                        (stellar::is_compact(first.type) && stellar::is_compact(second.type));
  if (is_inert || first.time != second.time) return part();

  if (first.pair() != 0 && first.pair() == second.pair() && first.side != second.side) {
    const stellar::OrbitKnot planned = first.planned_orbit(first.time);
    if (!has_strayed(orbit, planned)) {
      if (reaches(first, foresight)) return;
      if (first.overflows()) {
        population.extend(first, foresight.wanted);
        second.leg = first.leg;
        return;
      }
    }
  }
  const bool is_close = !is_on_track(first) && !is_on_track(second) &&
                        is_within_reach(std::max(first.radius, second.radius), orbit);
  if (!is_close) part();
  if ((is_close || will_interact(one, other, orbit, foresight)) && is_undisturbed()) {
    // COSMIC's first star is the one that was born heavier.
    const bool is_primary = first.initial_mass >= second.initial_mass;
    population.plan(is_primary ? first : second, is_primary ? second : first,
                    is_primary ? one.id : other.id, orbit, foresight.wanted);
  } else {
    part();
  }
}

}  // namespace kickdrift
