#include "dynamics/progress.hpp"

#include <algorithm>

#include "core/columns.hpp"
#include "core/thresholds.hpp"
#include "dynamics/archive.hpp"
#include "dynamics/early_layouts.hpp"
#include "dynamics/guard.hpp"
#include "orbits/forest.hpp"

namespace kickdrift {

// Each record's members, once for both writing and reading. Their names are part of the layout.

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KD_(member) #member, x.member
// NOLINTEND(bugprone-macro-parentheses)

void transfer(auto& archive, PhasePoint& x) { archive(KD_(position), KD_(velocity)); }
void transfer(auto& archive, RowPair& x) { archive(KD_(first), KD_(second)); }
void transfer(auto& archive, Participant& x) { archive(KD_(id), KD_(mass), KD_(type)); }
void transfer(auto& archive, Aftermath& x) { archive(KD_(type), KD_(mass)); }
void transfer(auto& archive, Elements& x) { archive(KD_(semi_major_axis), KD_(eccentricity)); }

void transfer(auto& archive, Particles& x) {
  for_each_column(x, [&](const char* name, auto& column) { archive(name, column); });
  archive(KD_(origin));
}

void transfer(auto& archive, Event& x) {
  archive(KD_(time), KD_(kind), KD_(star), KD_(other), KD_(third), KD_(distance), KD_(speed),
          KD_(before), KD_(after), KD_(encounter_time), KD_(star_after), KD_(other_after),
          KD_(spin), KD_(kick), KD_(cause), KD_(is_member), KD_(merger_time));
}

namespace stellar {

void transfer(auto& archive, Star& x) {
  archive(KD_(type), KD_(guide), KD_(mass), KD_(track_mass), KD_(core_mass), KD_(age),
          KD_(rotation), KD_(magnetic_field), KD_(accreted_mass), KD_(accreting_time));
}

void transfer(auto& archive, Origin& x) {
  archive(KD_(stars), KD_(terms.orbit), KD_(terms.until), KD_(terms.pace), KD_(terms.seed));
}

}  // namespace stellar

/// Of its leg only the origin is stored, from which `Population::revive` works it out again.
template <bool writes>
void transfer(Archive<writes>& archive, Life& x) {
  stellar::Origin origin = x.leg ? x.leg->origin() : stellar::Origin{};
  archive("origin", origin, KD_(since), KD_(time), KD_(marks_passed), KD_(side), KD_(type),
          KD_(radius), KD_(initial_mass), KD_(spin), KD_(draws));
  if (writes || origin.stars.empty()) return;
  if (origin.stars.size() > 2 || x.side >= origin.stars.size()) {
    throw InputError("the restart state is damaged: a star is not of its own pair");
  }
  x.leg = std::make_shared<const stellar::Leg>(stellar::Leg::at_origin(origin));
}

void transfer(auto& archive, Orbit& x) {
  archive(KD_(first), KD_(second), KD_(orbits_in_second), KD_(motion), KD_(first_gm),
          KD_(second_gm), KD_(kepler.gm), KD_(kepler.separation), KD_(kepler.velocity),
          KD_(record.cycle_angle), KD_(record.followed_time), KD_(record.axis),
          KD_(record.pericentre));
}

void transfer(auto& archive, Body& x) {
  archive(KD_(centre.gm), KD_(centre.position), KD_(centre.position_low), KD_(centre.velocity),
          KD_(row), KD_(orbits), KD_(energy), KD_(epoch), KD_(quiet_time), KD_(turn.e), KD_(turn.j),
          KD_(near_tide), KD_(far_tide), KD_(far_time));
}

void transfer(auto& archive, Collision& x) {
  archive(KD_(row), KD_(other_row), KD_(share), KD_(orbit), KD_(axis), KD_(time));
}

void transfer(auto& archive, KnownBinary& x) {
  archive(KD_(rows), KD_(orbit), KD_(earlier_orbit), KD_(is_hard));
}

void transfer(auto& archive, Flyby& x) {
  archive(KD_(row), KD_(other_row), KD_(velocity_change), KD_(time));
}

void transfer(auto& archive, Candidate& x) {
  archive(KD_(row), KD_(velocity_change), KD_(ejection));
}

void transfer(auto& archive, Decline& x) {
  archive(KD_(fraction), KD_(since), KD_(until), KD_(is_final));
}

void transfer(auto& archive, Notes& x) {
  archive(KD_(kt), KD_(least_velocity_change), KD_(binaries), KD_(candidates), KD_(has_left),
          KD_(decline), KD_(drag.members), KD_(drag.half_mass_radius), KD_(drag.time));
}

void transfer(auto& archive, Tuning& x) {
  archive(KD_(freedom.of_step), KD_(freedom.of_radius), KD_(freedom.of_precision),
          KD_(freedom.on_gpu), KD_(split_radius), KD_(dense_rungs), KD_(precision),
          KD_(pins_point_mass), KD_(length), KD_(mass), KD_(speed), KD_(energy_scale),
          KD_(interval), KD_(cluster_exponent), KD_(search.load), KD_(search.intervals),
          KD_(search.patience), KD_(search.direction), KD_(search.former_cost), KD_(exponent),
          KD_(halvings));
}

void transfer(auto& archive, EnergyBudget& x) {
  archive(KD_(removals), KD_(friction), KD_(stellar_evolution), KD_(collisions), KD_(relativity),
          KD_(edits));
}

void transfer(auto& archive, Work& x) { archive(KD_(total), KD_(repeated), KD_(top), KD_(extra)); }

void transfer(auto& archive, Attractor& x) { archive(KD_(gm), KD_(centre)); }

void transfer(auto& archive, Tails& x) {
  archive(KD_(is_detached), KD_(time), KD_(origin), KD_(attractors));
}

void transfer(auto& archive, State& x) {
  archive(KD_(stars), KD_(lives), KD_(forest), KD_(widening), KD_(jerk), KD_(time),
          KD_(interval_end), KD_(intervals), KD_(steps), KD_(edited_end), KD_(tuning),
          KD_(conserved_energy), KD_(exchanged), KD_(restored_energy), KD_(removed_mass),
          KD_(clock.time), KD_(clock.era), KD_(clock.work), KD_(work), KD_(errors.residual),
          KD_(errors.rounding.of_positions), KD_(errors.rounding.of_pulls), KD_(bound_pairs),
          KD_(collisions), KD_(flybys), KD_(notes), KD_(tails));
}

void transfer(auto& archive, Pause& x) {
  archive("state", static_cast<State&>(x.sample), KD_(sample.potential), KD_(sample.events),
          KD_(log), KD_(largest_id), KD_(miss_distance), KD_(miss_speed));
}

void transfer_all(auto& archive, Progress& x) { archive(KD_(start), KD_(accepted_end), KD_(now)); }

#undef KD_

namespace {

constexpr const char* layout = "state";
constexpr std::int32_t version = 2;

/// Whether its orbits make one tree, of stars that are in no other.
bool is_sound(std::span<const Orbit> tree, std::uint32_t row, std::vector<std::uint8_t>& is_taken) {
  if (tree.empty()) {
    const std::size_t slot = row == pinned_row ? is_taken.size() - 1 : row;
    return (row == pinned_row || slot + 1 < is_taken.size()) && is_taken[slot]++ == 0;
  }
  const Orbit& outer = tree.back();
  if (outer.first != row || outer.second == pinned_row || outer.orbits_in_second >= tree.size())
    return false;
  const auto [first, second] = orbits::parts_of(tree);
  return is_sound(first, outer.first, is_taken) && is_sound(second, outer.second, is_taken);
}

/// Whether the driver can use it without reading past an array or stepping past an interval's end.
bool is_sound(const State& state) {
  const Particles& stars = state.stars;
  const std::size_t n = stars.size();
  const Notes& notes = state.notes;
  const Tuning& tuning = state.tuning;
  const auto fits = [&](const auto& column) { return column.empty() || column.size() == n; };
  const auto is_pair = [&](RowPair pair) { return pair.first < pair.second && pair.second < n; };
  const auto are_rows = [&](const auto& each) { return each.row < n && each.other_row < n; };
  bool sound = n > 0 && stars.ids.size() == n && stars.position.size() == n &&
               stars.velocity.size() == n && fits(notes.has_left) && fits(notes.drag.members) &&
               fits(state.lives) && fits(state.widening) && fits(state.jerk) &&
               (tuning.split_radius == 0 || stars.position_low.size() == n);
  const std::vector<std::uint8_t>& is_detached = state.tails.is_detached;
  sound &= fits(is_detached) && (is_detached.empty() || std::ranges::count(is_detached, 0) > 0);
  for_each_column(stars, [&](const char*, const auto& column) { sound &= fits(column); });
  std::vector<std::uint8_t> is_taken(n + 1);
  for (const Body& body : state.forest) {
    sound &= !body.orbits.empty() && is_sound(orbits::tree_of(body), body.row, is_taken);
  }

  const double steps_left = (state.interval_end - state.time) / tuning.step();
  return sound && tuning.halvings >= 0 && tuning.halvings <= most_halvings && steps_left >= 0 &&
         std::isfinite(steps_left) && tuning.interval > 0 && tuning.dense_rungs >= 1 &&
         tuning.dense_rungs <= thresholds::most_dense_rungs &&
         state.edited_end.value_or(state.interval_end) >= state.interval_end &&
         std::ranges::all_of(state.bound_pairs, is_pair) &&
         std::ranges::all_of(notes.binaries, is_pair, &KnownBinary::rows) &&
         std::ranges::all_of(notes.candidates, [&](const auto& each) { return each.row < n; }) &&
         std::ranges::all_of(state.flybys, are_rows) &&
         std::ranges::all_of(state.collisions, are_rows);
}

Progress read_present_layout(const RestartState& restart) {
  restart.require_layout(layout, version);
  Progress progress;
  Archive<false> reader(restart);
  transfer_all(reader, progress);
  reader.require_end();
  return progress;
}

}  // namespace

RestartState to_restart_state(Progress progress) {
  RestartState restart{.layout = layout, .version = version};
  Archive<true> writer(restart);
  transfer_all(writer, progress);
  return restart;
}

void add_pause(Pause pause, RestartState& restart) {
  Archive<true> writer(restart);
  writer("pause", pause);
}

Pause read_pause(const RestartState& restart) {
  Pause pause;
  Archive<false> reader(restart);
  reader("pause", pause);
  reader.require_end();
  const Sample& sample = pause.sample;
  if (is_sound(sample) && sample.potential.size() == sample.stars.size()) return pause;
  throw InputError("the state of the paused simulation is damaged");
}

Progress from_restart_state(const RestartState& restart, const Particles& stars, Method& method) {
  Progress progress = is_early_layout(restart)
                          ? read_early_layout(restart, method.first_state(stars))
                          : read_present_layout(restart);
  progress.start.stars.component_names = stars.component_names;
  if (progress.now) progress.now->stars.component_names = stars.component_names;
  if (is_sound(progress.start) && (!progress.now || is_sound(*progress.now))) return progress;
  throw InputError("the restart state is damaged: its parts do not fit together");
}

}  // namespace kickdrift
