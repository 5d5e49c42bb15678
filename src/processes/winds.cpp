#include "processes/winds.hpp"

#include <numbers>

#include "core/constants.hpp"
#include "orbits/forest.hpp"

namespace kickdrift {
namespace {

/// An orbit that loses this share of its mass in a turn gains a sixth of it in eccentricity, and
/// gives that back as the wind ends.
constexpr double slow_loss = 3e-3;

/// Over a span with no more than this loss, its rate is taken to be steady.
constexpr double steady_loss = 0.01;

/// In Myr. COSMIC drops the last of an envelope at once, which no star does in a century.
constexpr double always_adiabatic_period = 1e-4;

using GmHistory = std::function<double(double)>;

/// The orbit of the same shape and phase about another mass, with the same a M.
KeplerOrbit widened(const KeplerOrbit& orbit, double gm) {
  return {gm, (orbit.gm / gm) * orbit.separation, (gm / orbit.gm) * orbit.velocity};
}

/// In Myr. An orbit that is not bound has that of a circle at its distance.
double period_of(const KeplerOrbit& orbit) {
  const double a = orbit.semi_major_axis();
  return 2 * std::numbers::pi * constants::time_unit_in_myr /
         mean_motion(orbit.gm, a > 0 ? a : norm(orbit.separation));
}

bool is_adiabatic(const KeplerOrbit& orbit, double gm, double duration) {
  const double loss = std::abs(1 - gm / orbit.gm);
  const double period = period_of(orbit);
  return orbit.energy() < 0 && (period < always_adiabatic_period ||
                                (loss < steady_loss && loss * period < slow_loss * duration));
}

KeplerOrbit integrated(KeplerOrbit orbit, const GmHistory& gm_at, double from, double to) {
  const double gm = gm_at(to);
  const double half = (to - from) / 2 / constants::time_unit_in_myr;
  const bool is_slow = is_adiabatic(orbit, gm, to - from);
  const bool is_short =
      16 * (to - from) < period_of(orbit) &&
      (std::abs(1 - gm / orbit.gm) < slow_loss || 1e4 * (to - from) < period_of(orbit));
  const double middle = (from + to) / 2;
  if (is_slow || is_short || gm == orbit.gm || middle == from || middle == to) {
    orbit = orbits::kepler_drift(orbit, half);
    return orbits::kepler_drift(
        is_slow ? widened(orbit, gm) : KeplerOrbit{gm, orbit.separation, orbit.velocity}, half);
  }
  return integrated(integrated(orbit, gm_at, from, middle), gm_at, middle, to);
}

double gm_of(orbits::Tree tree, std::uint32_t row, const MassHistory& mass_at, double time) {
  double mass = row == pinned_row ? 0 : mass_at(row, time);
  for (const Orbit& orbit : tree) mass += mass_at(orbit.second, time);
  return constants::gravity * mass;
}

void follow_tree(std::span<Orbit> tree, double pinned_gm, const MassHistory& mass_at, double from,
                 double to) {
  if (tree.empty()) return;
  Orbit& orbit = tree.back();
  const std::array parts = orbits::parts_of(tree);
  for (const std::span<Orbit> part : parts) follow_tree(part, pinned_gm, mass_at, from, to);
  const auto first_at = [&](double time) {
    return gm_of(parts[0], orbit.first, mass_at, time) + (orbit.is_pinned() ? pinned_gm : 0);
  };
  const auto second_at = [&](double time) { return gm_of(parts[1], orbit.second, mass_at, time); };
  const GmHistory gm_at = [&](double time) {
    return first_at(time) + (orbit.is_pinned() ? 0 : second_at(time));
  };
  const double gm = gm_at(to);
  if (gm == 0) return;
  orbit.first_gm = first_at(to);
  orbit.second_gm = second_at(to);

  KeplerOrbit& kepler = orbit.kepler;
  if (from == to || kepler.separation == Vec3{} || is_adiabatic(kepler, gm, to - from)) {
    kepler = widened(kepler, gm);
    return;
  }
  kepler = integrated(orbits::kepler_drift(kepler, (from - to) / constants::time_unit_in_myr),
                      gm_at, from, to);
}

}  // namespace

void follow_winds(Body& body, const MassHistory& mass_at, double from, double to) {
  follow_tree({body.orbits.data(), body.orbits.size()}, body.orbits.front().first_gm, mass_at, from,
              to);
}

}  // namespace kickdrift
