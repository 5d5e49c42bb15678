#include "processes/life_events.hpp"

#include <algorithm>
#include <set>

#include "processes/bodies.hpp"

namespace kickdrift {

Event interaction_event(const Moment& now, std::array<std::uint32_t, 2> rows,
                        const stellar::Mark& mark, double since) {
  const Particles& stars = now.state.stars;
  const bool has_merged = std::isnan(mark.orbit_after.semi_major_axis);
  // The star that a merger leaves comes first, and otherwise the donor.
  const bool is_second_heavier = heavier_first(stars, {rows[0], rows[1]}).first == rows[1];
  const std::size_t first = has_merged ? static_cast<std::size_t>(is_second_heavier) : mark.side;
  const std::size_t second = 1 - first;
  const auto party = [&](std::size_t side) {
    return Participant{stars.ids[rows.at(side)], mark.before.at(side).mass,
                       mark.before.at(side).type};
  };
  Event event = event_of(now, mark.kind, {rows.at(first), rows.at(second)});
  event.star = party(first);
  event.other = party(second);
  event.before = in_pc(mark.orbit_before);
  event.encounter_time = since + mark.time;
  if (has_merged) {
    event.star_after = std::ranges::min(mark.after, {}, &Aftermath::type);
    return event;
  }
  event.star_after = mark.after.at(first);
  event.other_after = mark.after.at(second);
  event.after = in_pc(mark.orbit_after);
  return event;
}

std::optional<std::array<std::uint32_t, 2>> overflowing_pair(std::span<const Life> lives,
                                                             std::uint32_t row) {
  if (lives.empty() || !lives[row].overflows()) return std::nullopt;
  const Life& life = lives[row];
  const auto partner = std::ranges::find_if(lives, [&](const Life& each) {
    return each.pair() == life.pair() && each.side != life.side;
  });
  if (partner == lives.end()) return std::nullopt;
  const auto other = static_cast<std::uint32_t>(partner - lives.begin());
  return life.side == 0 ? std::array{row, other} : std::array{other, row};
}

/// The masses are the leg's, since two stars that have just met have theirs in one row.
Event transfer_end_event(const Moment& now, std::array<std::uint32_t, 2> rows) {
  const Life& life = now.state.lives[rows[0]];
  stellar::Mark end = life.leg->marks[life.marks_passed - 1];
  end.kind = EventKind::mass_transfer_end;
  end.time = life.time - life.since;
  end.orbit_after = life.planned_orbit(life.time).orbit;
  for (std::size_t side = 0; side < 2; ++side) {
    const Life& each = now.state.lives[rows.at(side)];
    end.after.at(side) = {each.type, each.now().star.mass};
  }
  return interaction_event(now, rows, end, life.since);
}

Events transfers_ended_by(const Moment& now, std::span<const std::uint32_t> rows) {
  std::set<std::array<std::uint32_t, 2>> pairs;
  for (const std::uint32_t row : rows) {
    if (const auto pair = overflowing_pair(now.state.lives, row)) pairs.insert(*pair);
  }
  Events events;
  for (const auto& pair : pairs) events.push_back(transfer_end_event(now, pair));
  return events;
}

Event supernova_event(const Moment& now, RowPair rows, const stellar::Mark& mark, double time,
                      Vec3 kick, Vec3 spin) {
  const Aftermath& progenitor = mark.before.at(mark.side);
  Event event = event_of(now, EventKind::supernova, rows);
  event.star = {event.star.id, progenitor.mass, progenitor.type};
  event.star_after = mark.after.at(mark.side);
  event.encounter_time = time;
  event.kick = norm(kick);
  if (event.star_after->type == stellar::Type::black_hole) event.spin = norm(spin);
  return event;
}

Event engulfment_event(const Moment& now, const Orbit& orbit, const Life& host, double time) {
  const stellar::Star star = host.at(time).star;
  Event event = event_of(now, EventKind::engulfment, {orbit.first, orbit.second});
  event.star = {event.star.id, star.mass, star.type};
  event.star_after = Aftermath{star.type, star.mass};
  event.before = orbit.kepler.elements();
  event.encounter_time = time;
  return event;
}

}  // namespace kickdrift
