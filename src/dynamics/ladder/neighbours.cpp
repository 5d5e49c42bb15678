#include "dynamics/ladder/neighbours.hpp"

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
  const RoundingRule rounding = plan.rounding_in(end.dt);
  const auto note_pair = [&](const Pair& pair, Part& part) {
    const std::uint32_t one = rung.members[pair.first].slot;
    const std::uint32_t other = rung.members[pair.second].slot;
    const KeplerOrbit orbit = bodies.orbit_of(one, other);
    const double distance = norm(orbit.separation);
    const double inverse_cube = 1 / (distance * distance * distance);
    part.rounding += rounding.of(orbit, inverse_cube, bodies.gm[one] * bodies.gm[other],
                                 bodies.position[one] - end.middle);
    if (bodies.has_orbits(one))
      part.tides.emplace_back(pair.first, bodies.gm[other] * inverse_cube);
    if (bodies.has_orbits(other))
      part.tides.emplace_back(pair.second, bodies.gm[one] * inverse_cube);
    if (other == bodies.pinned_slot()) return;
    if (norm_squared(orbit.velocity) * distance < 2 * orbit.gm)
      return part.bound_pairs.push_back({one, other});
    note_flyby(orbit, {one, other}, bodies.gm[other], end.time, end.dt, plan.least_flyby,
               part.flybys);
  };

  const Blocks blocks(rung.pairs.size(), pairs_per_batch / 2);
  if (parts_.size() < blocks.size()) parts_.resize(blocks.size());
  blocks.for_each([&](std::size_t block, std::size_t first, std::size_t last) {
    Part& part = parts_[block];
    part.rounding = {};
    part.bound_pairs.clear();
    part.flybys.clear();
    part.tides.clear();
    for (const Pair& pair : std::span(rung.pairs).subspan(first, last - first)) {
      note_pair(pair, part);
    }
  });

  bound_pairs.clear();
  tides_.assign(rung.members.size(), 0);
  for (const Part& part : std::span(parts_).first(blocks.size())) {
    report.errors.rounding += part.rounding;
    bound_pairs.insert(bound_pairs.end(), part.bound_pairs.begin(), part.bound_pairs.end());
    report.flybys.insert(report.flybys.end(), part.flybys.begin(), part.flybys.end());
    for (const auto& [member, tide] : part.tides) tides_[member] += tide;
  }
  for_each_index(rung.members.size(), 4 * members_per_batch, [&](std::size_t k) {
    const Member& member = rung.members[k];
    if (member.has_orbits) bodies.interior(member.slot).near_tide = tides_[k];
  });
}

}  // namespace kickdrift::ladder
