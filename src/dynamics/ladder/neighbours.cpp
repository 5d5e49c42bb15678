#include "dynamics/ladder/neighbours.hpp"

#include "core/smooth_law.hpp"
#include "dynamics/ladder/conditions.hpp"
#include "orbits/kepler.hpp"

namespace kickdrift::ladder {
namespace {

/// Adds each of two bodies if they are leaving each other at `time`, on a hyperbola that changes
/// its velocity by more than `least_change`. `dt` gives the direction of time.
///
/// A hyperbola turns the relative velocity v through an angle whose half has the sine 1 / e, which
/// changes it by 2 v / e (Binney & Tremaine 2008, section 3.1). With the angular momentum L that is
/// less than 2 G M / L, a bound that passes over most pairs quickly.
void note_flyby(const KeplerOrbit& orbit, RowPair rows, double second_gm, double time, double dt,
                double least_change, std::vector<Flyby>& flybys) {
  const double l2 = norm_squared(cross(orbit.separation, orbit.velocity));
  if (least_change == 0 || 4 * orbit.gm * orbit.gm <= least_change * least_change * l2) return;
  if (!(dot(orbit.separation, orbit.velocity) * dt > 0)) return;

  const double v2 = 2 * orbit.energy();
  const double change_per_gm = 2 * std::sqrt(v2 / (orbit.gm * orbit.gm + v2 * l2));
  const auto add = [&](std::uint32_t row, std::uint32_t other, double other_gm) {
    if (!(other_gm * change_per_gm > least_change)) return;
    flybys.push_back(
        {row, other, other_gm * change_per_gm, time + orbits::pass_pericentre(orbit).duration / 2});
  };
  add(rows.first, rows.second, second_gm);
  add(rows.second, rows.first, orbit.gm - second_gm);
}

}  // namespace

void Neighbours::note(const Rung& rung, const Plan& plan, const StepEnd& end, Slots& bodies,
                      std::vector<RowPair>& bound_pairs, StepReport& report) {
  const Vec3 middle = middle_of(bodies.position, bodies.velocity).position;
  const double inverse_radius = 1 / plan.listed_radius();
  const double rounding = 0x1p-25 * end.dt / plan.rules.tolerated();
  const auto note_pair = [&](std::uint32_t one, std::uint32_t other, Part& part) {
    const KeplerOrbit orbit = bodies.orbit_of(one, other);
    const double distance = norm(orbit.separation);
    const double inverse_cube = 1 / (distance * distance * distance);
    const double slope = std::min(
        smooth_law::central * inverse_radius * inverse_radius * inverse_radius, 2 * inverse_cube);
    const double variance = std::pow(rounding * bodies.gm[one] * bodies.gm[other] * slope, 2) *
                            norm_squared(orbit.velocity);
    part.errors.of_positions += variance * norm_squared(bodies.position[one] - middle);
    part.errors.of_pulls += variance * 10 * distance * distance;
    if (bodies.has_orbits(one)) part.tides.emplace_back(one, bodies.gm[other] * inverse_cube);
    if (bodies.has_orbits(other)) part.tides.emplace_back(other, bodies.gm[one] * inverse_cube);
    if (other == bodies.pinned_slot()) return;
    if (norm_squared(orbit.velocity) * distance < 2 * orbit.gm)
      return part.bound_pairs.push_back({one, other});
    note_flyby(orbit, {one, other}, bodies.gm[other], end.time, end.dt, end.least_velocity_change,
               part.flybys);
  };

  const Blocks blocks(rung.pairs.size(), pairs_per_batch / 2);
  if (parts_.size() < blocks.size()) parts_.resize(blocks.size());
  blocks.for_each([&](std::size_t block, std::size_t first, std::size_t last) {
    Part& part = parts_[block];
    part.errors = {};
    part.bound_pairs.clear();
    part.flybys.clear();
    part.tides.clear();
    for (const Pair& pair : std::span(rung.pairs).subspan(first, last - first)) {
      note_pair(rung.members[pair.first].slot, rung.members[pair.second].slot, part);
    }
  });

  bound_pairs.clear();
  tides_.assign(bodies.size(), 0);
  for (const Part& part : std::span(parts_).first(blocks.size())) {
    report.errors += part.errors;
    bound_pairs.insert(bound_pairs.end(), part.bound_pairs.begin(), part.bound_pairs.end());
    report.flybys.insert(report.flybys.end(), part.flybys.begin(), part.flybys.end());
    for (const auto& [slot, tide] : part.tides) tides_[slot] += tide;
  }
  for_each_index(bodies.size(), 4 * members_per_batch, [&](std::uint32_t slot) {
    if (bodies.has_orbits(slot)) bodies.interior(slot).near_tide = tides_[slot];
  });
}

}  // namespace kickdrift::ladder
