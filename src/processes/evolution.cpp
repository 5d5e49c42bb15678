#include "processes/evolution.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "orbits/close_range.hpp"
#include "processes/life_events.hpp"
#include "processes/winds.hpp"

namespace kickdrift {
namespace {

using stellar::Type;

/// It keeps its plane, its pericentre's direction and its phase.
void reshape(KeplerOrbit& orbit, Elements wanted) {
  const orbits::Ellipse ellipse(orbit);
  const auto [a, e] = wanted;
  const Vec3 pole = ellipse.shape.j / norm(ellipse.shape.j);
  orbit = orbits::reshaped(orbit, a, {e * ellipse.pericentre, std::sqrt(1 - e * e) * pole});
}

void close_up(KeplerOrbit& orbit) { orbit.separation = orbit.velocity = {}; }
bool is_closed_up(const KeplerOrbit& orbit) { return orbit.separation == Vec3{}; }

}  // namespace

Evolution::Evolution(const stellar::Population& population, const State& state,
                     const Moment* moment, double longest_period)
    : population_(population),
      stars_(state.stars),
      moment_(moment),
      old_(state.lives),
      before_(hierarchies_of(state, constants::gravity, longest_period)),
      after_(before_),
      lives_(state.lives),
      shifts_(stars_.size()) {
  if (moment != nullptr) disturbances_.emplace(*moment);
  steps_.reserve(stars_.size());
  for (const double mass : stars_.mass) steps_.push_back({mass, mass});
}

void Evolution::plan(const Foresight& foresight) {
  std::vector<std::uint8_t> is_planned(stars_.size());
  for_each_index(after_.size(), /*grain=*/64, [&](std::size_t k) {
    orbits::for_each_binary(after_[k], [&](const Orbit& binary) {
      const RowPair rows{binary.first, binary.second};
      const Elements orbit = kicked(binary).elements();
      if (!(orbit.semi_major_axis > 0 && orbit.eccentricity < 1)) return;
      // In the midst of an encounter, the elements say little about where the stars will be.
      const auto is_undisturbed = [&] {
        return !disturbances_ || disturbances_->is_undisturbed(rows, orbit);
      };
      plan_binary(population_, member(rows.first), member(rows.second), in_rsun(orbit),
                  is_undisturbed, foresight);
      is_planned[rows.first] = is_planned[rows.second] = 1;
    });
  });
  for_each_index(stars_.size(), /*grain=*/256, [&](std::size_t row) {
    if (is_planned[row] == 0) plan_alone(population_, lives_[row], stars_.ids[row], foresight);
  });
}

void Evolution::advance(double time) {
  for (std::uint32_t row = 0; row < stars_.size() && moment_ != nullptr; ++row) close_episode(row);
  for_each_index(stars_.size(), /*grain=*/256, [&](std::size_t row) { live(row, time); });
  std::vector<std::vector<Engulfment>> engulfments(after_.size());
  for_each_index(after_.size(), /*grain=*/64, [&](std::size_t k) {
    move_orbits(after_[k], engulfments[k]);
    add_shifts(before_[k], after_[k], shifts_);
  });
  for (const std::vector<Engulfment>& of_body : engulfments) {
    for (const auto& [when, orbit] : of_body) {
      if (stars_.mass[orbit.second] == 0) changes_.removed.push_back(orbit.second);
      if (moment_ == nullptr) continue;
      changes_.events.push_back(engulfment_event(*moment_, orbit, lives_[orbit.first], when));
    }
  }
  for (std::uint32_t row = 0; row < stars_.size(); ++row) pass_marks(row);
}

Changes Evolution::changes() && {
  for (std::uint32_t row = 0; row < stars_.size(); ++row) {
    const Step& step = steps_[row];
    const PhasePoint& shift = shifts_[row];
    if (step.mass == stars_.mass[row] && shift == PhasePoint{}) continue;
    changes_.edits.push_back({row, step.mass, shift.velocity + step.kick, shift.position});
  }
  changes_.lives = std::move(lives_);
  remove_vanished(stars_, changes_);
  std::ranges::stable_sort(changes_.events, {}, &Event::encounter_time);
  return std::move(changes_);
}

stellar::Member Evolution::member(std::uint32_t row) {
  return {lives_[row], stars_.ids[row], steps_[row].mass};
}

KeplerOrbit Evolution::kicked(const Orbit& binary) const {
  const Step& first = steps_[binary.first];
  const Step& second = steps_[binary.second];
  return {constants::gravity * (first.mass + second.mass), binary.kepler.separation,
          binary.kepler.velocity + (second.kick - first.kick)};
}

double Evolution::slow_mass_at(std::uint32_t row, double time) const {
  const Life& life = lives_[row];
  if (time <= old_[row].time && time < life.time) return stars_.mass[row];
  return time >= life.time || !life.leg ? steps_[row].slow_mass : life.at(time).star.mass;
}

void Evolution::live(std::uint32_t row, double time) {
  Life& life = lives_[row];
  Step& step = steps_[row];
  life.time = time;
  if (!life.leg) return;
  const stellar::Knot now = life.at(time);
  step.has_ended = life.leg->is_final && time - life.since >= life.leg->length();
  if (step.has_ended) life.time = std::min(life.end(), time);
  step.slow_mass = step.mass = now.star.mass;
  life.type = now.star.type;
  life.radius = now.radius;
}

void Evolution::move_orbits(Body& body, std::vector<Engulfment>& engulfments) {
  double from = HUGE_VAL;
  double to = -HUGE_VAL;
  bool has_ended = false;
  for (const std::uint32_t row : orbits::rows_of(body)) {
    if (row == pinned_row) continue;
    from = std::min(from, old_[row].time);
    to = std::max(to, lives_[row].time);
    has_ended |= steps_[row].has_ended;
  }
  for (Orbit& orbit : body.orbits) {
    if (moment_ == nullptr && has_ended) {  // Or two supernovae would come at one phase.
      orbit.kepler = orbits::kepler_drift(orbit.kepler, (to - from) / constants::time_unit_in_myr);
    }
    if (const std::optional<double> time = time_of_engulfment(orbit)) {
      engulfments.push_back({*time, orbit});
      steps_[orbit.second].slow_mass = steps_[orbit.second].mass = 0;
      close_up(orbit.kepler);
    }
  }
  orbits::for_each_binary(body, [&](Orbit& binary) {
    steps_[binary.first].binary = steps_[binary.second].binary = &binary;
    if (lives_[binary.first].pair() != 0) {
      follow_leg(binary);
    } else if (moment_ == nullptr) {
      radiate(binary);
    }
  });
  follow_winds(
      body, [&](std::uint32_t row, double time) { return slow_mass_at(row, time); }, from, to);
}

/// When a star swells beyond the pericentre of a planet, a brown dwarf or a tracer.
std::optional<double> Evolution::time_of_engulfment(const Orbit& orbit) const {
  if (orbit.is_pinned() || orbit.orbits_in_second > 0) return std::nullopt;
  const Life& host = lives_[orbit.first];
  if (lives_[orbit.second].leg || !host.leg) return std::nullopt;
  const double mass = orbit.kepler.gm / constants::gravity;
  const double pericentre = orbit.kepler.pericentre() / constants::solar_radius_in_pc;
  const double others = mass - stars_.mass[orbit.first];
  return first_time(host, old_[orbit.first].time, host.time, [&](const stellar::Knot& knot) {
    return knot.radius > pericentre * mass / (knot.star.mass + others);  // Winds widen the orbit.
  });
}

/// The orbit changes as the leg's does. `follow_winds` will then widen it for the mass that is
/// lost, so that part is left out.
void Evolution::follow_leg(Orbit& binary) const {
  const Life& life = lives_[binary.first];
  const stellar::Leg& leg = *life.leg;
  const stellar::OrbitKnot from = life.planned_orbit(old_[binary.first].time);
  const stellar::OrbitKnot to =
      leg.orbit_at(steps_[binary.first].has_ended ? HUGE_VAL : life.time - life.since);
  if (std::isnan(to.orbit.semi_major_axis)) return close_up(binary.kepler);

  // What the cluster has done to it stays, unless an overflow wipes that out.
  const auto [a, e] = in_rsun(binary.kepler.elements());
  Elements next = to.orbit;
  if (!to.overflows && !from.overflows) {
    next.semi_major_axis *= a / from.orbit.semi_major_axis;
    if (next.eccentricity > 0 || from.orbit.eccentricity == 0) {
      const double closeness = (1 - e) / (1 - from.orbit.eccentricity);
      next.eccentricity = std::max(1 - closeness * (1 - next.eccentricity), 0.0);
    }
  }
  const double mass = steps_[binary.first].slow_mass + steps_[binary.second].slow_mass;
  next.semi_major_axis *= constants::gravity * mass / binary.kepler.gm;
  reshape(binary.kepler, in_pc(next));
}

/// What the integrator would have done to two neutron stars or black holes.
void Evolution::radiate(Orbit& binary) {
  const auto [i, j] = heavier_first(stars_, {binary.first, binary.second});
  if (!is_compact(lives_[i].type) || !is_compact(lives_[j].type) ||
      population_.model.settings.flags["grflag"] == 0) {
    return;
  }
  const orbits::ClosePair pair({binary.first_gm, 0, true}, {binary.second_gm, 0, true}, true);
  const double elapsed = lives_[i].time - std::max(old_[i].time, old_[j].time);
  const Elements next =
      pair.decay(binary.kepler.elements(), elapsed / constants::time_unit_in_myr).orbit;
  if (!pair.merges_on(next)) return reshape(binary.kepler, next);

  const Vec3 axis = cross(binary.kepler.separation, binary.kepler.velocity);
  const stellar::Merger merger = population_.merge(member(i), member(j), {}, axis, true);
  steps_[i] = {merger.masses[0], merger.masses[0], merger.kicks[0]};
  steps_[j] = {};
  close_up(binary.kepler);
}

/// Logs the end of a transfer whose leg has been given up, unless the new one takes it up at once.
void Evolution::close_episode(std::uint32_t row) {
  const Life& life = lives_[row];
  if (old_[row].side != 0 || life.marks_passed > 0) return;
  const auto pair = overflowing_pair(old_, row);
  if (!pair) return;
  const std::array<std::uint32_t, 2> rows = *pair;
  const std::vector<stellar::Mark>& coming = life.leg->marks;
  if (life.leg == lives_[rows[1]].leg && !coming.empty() && coming.front().time == 0 &&
      coming.front().kind == EventKind::mass_transfer) {
    steps_[rows[0]].goes_on = steps_[rows[1]].goes_on = true;
    return;
  }
  changes_.events.push_back(transfer_end_event(*moment_, rows));
}

/// A pair's are passed with its first star.
void Evolution::pass_marks(std::uint32_t row) {
  Life& life = lives_[row];
  if (!life.leg || life.side != 0 || life.marks_passed == life.leg->marks.size()) return;
  const Step& step = steps_[row];
  const Orbit* binary = step.binary;
  const bool is_pair = life.leg->is_pair();
  const std::array rows{row, is_pair ? binary->first + binary->second - row : row};
  for (const stellar::Mark& mark : std::span(life.leg->marks).subspan(life.marks_passed)) {
    if (!step.has_ended && mark.time > life.time - life.since) break;
    lives_[rows[1]].marks_passed = ++life.marks_passed;
    if (moment_ == nullptr || mark.kind == EventKind::supernova) continue;
    if (step.goes_on && life.marks_passed == 1) continue;
    changes_.events.push_back(interaction_event(*moment_, rows, mark, life.since));
  }
  if (step.has_ended) end_leg(rows);
}

/// `rows` are those of its sides.
void Evolution::end_leg(std::array<std::uint32_t, 2> rows) {
  const std::shared_ptr<const stellar::Leg> leg = lives_[rows[0]].leg;
  const double since = lives_[rows[0]].since;
  const Orbit* binary = steps_[rows[0]].binary;
  if (leg->is_pair() && is_closed_up(binary->kepler)) {
    // The product has the heavier star's ID, on whichever side COSMIC has put it.
    const auto [kept, lost] = heavier_first(stars_, {rows[0], rows[1]});
    const bool is_first = leg->at(HUGE_VAL, 0).star.type != Type::none;
    rows = is_first ? std::array{kept, lost} : std::array{lost, kept};
    lives_[kept].initial_mass += lives_[lost].initial_mass;
    if (old_[lost].type == Type::black_hole) lives_[kept].spin = lives_[lost].spin;
  }
  for (std::size_t side = 0; side < leg->sides; ++side) {
    const stellar::Star& left = leg->knot(leg->size() - 1, side).star;
    population_.become(lives_[rows[side]], left);
    steps_[rows[side]].mass = left.mass;
    steps_[rows[side]].has_ended = false;
  }

  const bool has_companion = binary != nullptr && !is_closed_up(binary->kepler);
  const Vec3 axis =
      has_companion ? cross(binary->kepler.separation, binary->kepler.velocity) : Vec3{};
  for (const stellar::Mark& mark : leg->marks) {
    if (mark.kind != EventKind::supernova) continue;
    const std::uint32_t row = rows.at(mark.side);
    steps_[row].kick = population_.explode(lives_[row], stars_.ids[row], mark, axis);
    if (moment_ == nullptr) continue;
    const std::uint32_t other = has_companion ? binary->first + binary->second - row : row;
    Event& event = changes_.events.emplace_back(supernova_event(
        *moment_, {row, other}, mark, since + mark.time, steps_[row].kick, lives_[row].spin));
    if (!has_companion) continue;
    event.other = Participant{stars_.ids[other], steps_[other].mass, lives_[other].type};
    event.before = binary->kepler.elements();
    const KeplerOrbit after = kicked(*binary);
    if (steps_[row].mass > 0 && after.energy() < 0) event.after = after.elements();
  }
}

}  // namespace kickdrift
