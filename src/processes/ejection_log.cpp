// A flyby or a kick that changes a star's velocity by much makes it a candidate. At a census, a
// candidate that has left the cluster with energy to spare is logged, and one that is a member is
// forgotten.
#include <algorithm>
#include <map>

#include "processes/bodies.hpp"
#include "processes/processes.hpp"

namespace kickdrift {
namespace {

/// A flyby counts if it changes a velocity by this much of the members' dispersion along one axis.
/// The speed of escape is about 3.5 times that dispersion.
constexpr double least_change_in_dispersions = 0.5;

/// The known binary of each star, or null.
std::vector<const KnownBinary*> binaries_by_row(const Notes& notes) {
  std::vector<const KnownBinary*> found(notes.has_left.size());
  for (const KnownBinary& binary : notes.binaries) {
    found[binary.rows.first] = found[binary.rows.second] = &binary;
  }
  return found;
}

/// Keeps each star's latest candidacy, unless an earlier one was over twice as strong.
void nominate(const std::vector<Candidate>& newcomers, Notes& notes) {
  std::map<std::uint32_t, Candidate> by_row;
  for (const Candidate& each : notes.candidates) by_row[each.row] = each;
  for (const Candidate& each : newcomers) {
    if (notes.has_left[each.row] != 0 || !(each.velocity_change > notes.least_velocity_change))
      continue;
    Candidate& kept = by_row[each.row];
    if (2 * each.velocity_change < kept.velocity_change) continue;
    // A flyby is reported for as long as its stars are near, and its partner is as it was at first.
    const std::optional<Participant> first = std::exchange(kept, each).ejection.other;
    std::optional<Participant>& other = kept.ejection.other;
    if (each.ejection.cause == Cause::encounter && first && first->id == other->id) other = first;
  }
  notes.candidates.clear();
  for (const auto& [row, each] : by_row) notes.candidates.push_back(each);
}

/// The stars that a supernova or a recoil has just set moving.
std::vector<Candidate> kicked_stars(const Moment& now) {
  const Particles& stars = now.state.stars;
  std::vector<Candidate> found;
  for (const Event& event : now.events) {
    const bool is_supernova = event.kind == EventKind::supernova;
    if (!is_supernova && event.kind != EventKind::gw_merger) continue;
    const auto add = [&](const Participant& star, const std::optional<Participant>& other,
                         double change) {
      const std::uint32_t row = row_of(stars, star);
      if (row == stars.size()) return;
      found.push_back({row,
                       change,
                       {.kind = EventKind::ejection,
                        .other = other,
                        .before = event.before,
                        .after = event.after,
                        .encounter_time = event.encounter_time,
                        .cause = is_supernova ? Cause::supernova : Cause::recoil}});
    };
    if (!is_supernova || !event.other) {
      add(event.star, event.other, event.kick);
      continue;
    }
    // The speeds on a circle, and the most that the lost mass and the kick give to a pair.
    const double mass = event.star.mass + event.other->mass;
    const double speed = std::sqrt(now.gravity.constant * mass / event.before.semi_major_axis);
    const double own = speed * event.other->mass / mass;
    const double left = event.star_after.value().mass;
    const double shared =
        (left * event.kick + (event.star.mass - left) * own) / (left + event.other->mass);
    const bool is_whole = event.after.semi_major_axis > 0;
    add(event.star, event.other, is_whole ? shared : std::hypot(event.kick, own));
    add(*event.other, event.star, is_whole ? shared : speed - own);
  }
  return found;
}

class EjectionLog final : public Process {
 public:
  explicit EjectionLog(RunUnits units) : units_(units) {}

  void begin(const Moment& now, Notes& notes) const override {
    notes.has_left.assign(now.state.stars.size(), 0);
    notes.least_velocity_change = now.diagnostics().total_mass > 0 ? cold_threshold(now) : 0;
    take_census(now, notes);
  }

  Changes act(const Moment& now, Notes& notes) const override {
    nominate(flown_by(now, notes), notes);
    nominate(kicked_stars(now), notes);
    if (!now.is_census()) return {};
    return {.events = take_census(now, notes)};
  }

 private:
  /// For a cluster whose stars do not move yet.
  static double cold_threshold(const Moment& now) {
    const Diagnostics& cluster = now.diagnostics();
    return least_change_in_dispersions *
           std::sqrt(std::abs(cluster.potential_energy) / (6 * cluster.total_mass));
  }

  /// Stars that a kick has parted leave each other on a hyperbola too, which is no encounter.
  std::vector<Candidate> flown_by(const Moment& now, const Notes& notes) const {
    std::map<std::uint32_t, const Event*> kicked;
    for (const Candidate& each : notes.candidates) {
      if (each.ejection.cause > Cause::encounter) kicked[each.row] = &each.ejection;
    }
    const std::vector<const KnownBinary*> binary_of = binaries_by_row(notes);
    std::vector<Candidate> found;
    for (const Flyby& flyby : now.state.flybys) {
      if (flyby.time * now.timeline.direction() < 0) continue;  // They were born leaving.
      Event event = describe(now, binary_of, flyby);
      const auto kick_that_parted = [&](std::uint32_t row, std::uint32_t other) -> const Event* {
        if (!kicked.contains(row)) return nullptr;
        const Event* kick = kicked[row];
        const bool is_partner = kick->other && kick->other->id == now.state.stars.ids[other];
        return is_partner || event.encounter_time <= kick->encounter_time ? kick : nullptr;
      };
      if (kick_that_parted(flyby.row, flyby.other_row) != nullptr) continue;
      if (const Event* kick = kick_that_parted(flyby.other_row, flyby.row)) {
        event = {.kind = EventKind::ejection,
                 .other = event.other,
                 .encounter_time = kick->encounter_time,
                 .cause = kick->cause};
      }
      found.push_back({flyby.row, flyby.velocity_change, event});
    }
    return found;
  }

  /// What is known of an ejection just after its encounter.
  Event describe(const Moment& now, std::span<const KnownBinary* const> binary_of,
                 const Flyby& flyby) const {
    Event event{.kind = EventKind::ejection,
                .other = participant(now.state, flyby.other_row),
                .encounter_time = now.timeline.start + units_.to_clock(flyby.time),
                .cause = Cause::encounter};
    for (const Event& since : now.events) {
      if (since.kind == EventKind::supernova && since.star.id == event.other->id)
        event.other = since.star;
    }
    for (const std::uint32_t row : {flyby.other_row, flyby.row}) {
      const KnownBinary* binary = binary_of[row];
      if (binary == nullptr) continue;
      const auto [first, second] = binary->rows;
      const std::uint32_t companion = first == row ? second : first;
      if (companion == flyby.row || companion == flyby.other_row) continue;
      event.third = participant(now.state, companion);
      event.before = binary->earlier_orbit;
      event.after = binary->orbit;
      break;
    }
    return event;
  }

  static Events take_census(const Moment& now, Notes& notes) {
    const Particles& stars = now.state.stars;
    const Diagnostics& cluster = now.diagnostics();
    std::vector<std::uint8_t> is_candidate(stars.size());
    for (const Candidate& each : notes.candidates) {
      is_candidate[each.row] = cluster.bound[each.row] == 0;
    }
    Events events;
    for (const BodyInCluster& body : bodies_of(now, is_candidate)) {
      // Within the cluster it may be in the midst of an encounter, and is looked at again.
      if (body.distance <= 2 * cluster.bound_half_mass_radius) continue;
      if (body.energy > 0) log_ejection(now, notes, body, events);
      for (const std::uint32_t row : body.rows) is_candidate[row] = 0;
    }
    std::erase_if(notes.candidates, [&](const auto& each) { return is_candidate[each.row] == 0; });

    for (std::size_t i = 0; i < stars.size(); ++i) {
      const double distance = norm(stars.position[i] - cluster.centre.position);
      const bool is_outside = !(distance <= cluster.bound_half_mass_radius);
      notes.has_left[i] = cluster.bound[i] == 0 && is_candidate[i] == 0 && is_outside;
    }
    if (cluster.velocity_dispersion > 0 && now.state.intervals > 0) {
      notes.least_velocity_change = least_change_in_dispersions * cluster.velocity_dispersion;
    }
    return events;
  }

  /// One row for each of the body's stars, which names its strongest kick, or flyby of another
  /// body.
  static void log_ejection(const Moment& now, const Notes& notes, const BodyInCluster& body,
                           Events& events) {
    const Particles& stars = now.state.stars;
    const auto is_own = [&](std::uint64_t id) {
      return std::ranges::any_of(body.rows, [&](auto row) { return stars.ids[row] == id; });
    };
    const Candidate* cause = nullptr;
    for (const Candidate& each : notes.candidates) {
      if (!is_own(stars.ids[each.row])) continue;
      if (each.ejection.cause <= Cause::encounter && is_own(each.ejection.other->id)) continue;
      if (cause == nullptr || each.velocity_change > cause->velocity_change) cause = &each;
    }
    if (cause == nullptr) return;
    for (const std::uint32_t row : body.rows) {
      Event& event = events.emplace_back(cause->ejection);
      event.time = now.time();
      event.star = participant(now.state, row);
      event.distance = body.distance;
      event.speed = body.speed;
      event.is_member = false;
      if (event.other && event.other->id == event.star.id)
        event.other = participant(now.state, cause->row);
      if (event.third && event.third->id == event.star.id) {
        event.third = participant(now.state, cause->row);
      }
    }
  }

  RunUnits units_;
};

}  // namespace

std::unique_ptr<Process> make_ejection_log(RunUnits units) {
  return std::make_unique<EjectionLog>(units);
}

}  // namespace kickdrift
