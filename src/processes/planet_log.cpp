// A planet's orbit is far too soft for the log of binaries, and its star may be in a binary too. So
// these orbits are kept among the known binaries, but are taken out while that log looks at them.
#include <algorithm>

#include "core/planets.hpp"
#include "processes/bodies.hpp"
#include "processes/processes.hpp"

namespace kickdrift {
namespace {

/// A planet has left once it is this many of its last semi-major axes from its star.
constexpr double lost_separation = 10;

using PlanetOrbits = std::vector<KnownBinary>;

/// The star, and then its planet.
RowPair star_first(const Particles& stars, RowPair pair) {
  return is_planet(stars, pair.first) ? RowPair{pair.second, pair.first} : pair;
}

/// For each planet that has no `known` orbit but is part of a multiple, the tightest undisturbed
/// orbit that it has round one of that multiple's stars.
PlanetOrbits new_orbits(const Moment& now, const PlanetOrbits& known) {
  const Particles& stars = now.state.stars;
  std::vector<std::uint8_t> is_free(stars.size());
  for (std::size_t row = 0; row < stars.size(); ++row) is_free[row] = is_planet(stars, row);
  for (const KnownBinary& each : known) is_free[star_first(stars, each.rows).second] = 0;
  if (std::ranges::count(is_free, 1) == 0) return {};

  const Disturbances disturbances(now);
  PlanetOrbits found;
  for (const BodyInCluster& body : bodies_of(now, is_free)) {
    for (const std::uint32_t planet : body.rows) {
      KnownBinary tightest{.orbit = {HUGE_VAL}};
      for (const std::uint32_t star : body.rows) {
        if (is_free[planet] == 0 || is_planet(stars, star)) continue;
        const RowPair rows{std::min(star, planet), std::max(star, planet)};
        const Elements orbit = elements_of(now, rows);
        if (orbit.semi_major_axis > 0 && orbit.semi_major_axis < tightest.orbit.semi_major_axis) {
          tightest = {rows, orbit, orbit};
        }
      }
      if (std::isinf(tightest.orbit.semi_major_axis)) continue;
      if (now.state.steps == 0 || disturbances.is_undisturbed(tightest.rows, tightest.orbit)) {
        found.push_back(tightest);
      }
    }
  }
  return found;
}

class PlanetLog final : public Process {
 public:
  explicit PlanetLog(std::unique_ptr<Process> binary_log) : binary_log_(std::move(binary_log)) {}

  void begin(const Moment& now, Notes& notes) const override {
    const PlanetOrbits orbits = new_orbits(now, {});
    if (orbits.empty()) return binary_log_->begin(now, notes);
    // With its planet, a star would be one body, and its companion would seem to be new.
    State bare = now.state;
    for (const KnownBinary& each : orbits) {
      bare.stars.mass[star_first(bare.stars, each.rows).second] = 0;
    }
    binary_log_->begin({bare, now.potential, now.gravity, now.timeline}, notes);
    notes.binaries.insert(notes.binaries.end(), orbits.begin(), orbits.end());
  }

  Changes act(const Moment& now, Notes& notes) const override {
    const Particles& stars = now.state.stars;
    const auto has_planet = [&](const KnownBinary& each) {
      return is_planet(stars, each.rows.first) != is_planet(stars, each.rows.second);
    };
    PlanetOrbits orbits;
    std::ranges::copy_if(notes.binaries, std::back_inserter(orbits), has_planet);
    std::erase_if(notes.binaries, has_planet);
    Changes changes = binary_log_->act(now, notes);
    // A giant planet on a tight orbit is as hard as a binary, and would be found as a new one.
    std::erase_if(notes.binaries, has_planet);
    std::erase_if(changes.events, [&](const Event& event) { return names_planet(stars, event); });

    const auto log = [&](EventKind kind, const KnownBinary& each) -> Event& {
      return changes.events.emplace_back(event_of(now, kind, star_first(stars, each.rows)));
    };
    PlanetOrbits kept;
    const Disturbances disturbances(now);
    for (KnownBinary& each : orbits) {
      if (follow(now, disturbances, each)) {
        kept.push_back(each);
      } else {
        log(EventKind::planet_lost, each).before = each.orbit;
      }
    }
    for (const KnownBinary& each : now.is_census() ? new_orbits(now, kept) : PlanetOrbits{}) {
      log(EventKind::planet_captured, each).after = each.orbit;
      kept.push_back(each);
    }
    notes.binaries.insert(notes.binaries.end(), kept.begin(), kept.end());
    return changes;
  }

 private:
  static bool names_planet(const Particles& stars, const Event& event) {
    const auto is_planets = [&](const Participant& star) {
      return is_planet(stars, row_of(stars, star));
    };
    return !stars.component.empty() && is_planets(event.star) != is_planets(event.other.value());
  }

  /// Brings the orbit up to date, and returns whether the planet is still there.
  static bool follow(const Moment& now, const Disturbances& disturbances, KnownBinary& known) {
    const Particles& stars = now.state.stars;
    const Elements orbit = elements_of(now, known.rows);
    const double change = orbit.semi_major_axis / known.orbit.semi_major_axis;
    known.earlier_orbit = known.orbit;
    if (std::abs(change - 1) < 0.01) {
      known.orbit.eccentricity = orbit.eccentricity;
    } else if (change > 0 && disturbances.is_undisturbed(known.rows, orbit)) {
      known.orbit = orbit;
    }
    return norm(stars.separation(known.rows.first, known.rows.second)) <
           lost_separation * known.orbit.semi_major_axis;
  }

  std::unique_ptr<Process> binary_log_;
};

}  // namespace

std::unique_ptr<Process> with_planet_log(std::unique_ptr<Process> binary_log) {
  return std::make_unique<PlanetLog>(std::move(binary_log));
}

}  // namespace kickdrift
