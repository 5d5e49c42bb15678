#include "processes/life_events.hpp"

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
