#include "run/editor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/columns.hpp"
#include "processes/life_events.hpp"
#include "scenario/stellar_keys.hpp"

namespace kickdrift {
namespace {

/// A force that is applied to all the stars at every step would otherwise flood the log.
template <class Size>
void keep_largest(Events& events, const Size& size) {
  if (!events.empty()) events = {*std::ranges::max_element(events, {}, size)};
}

}  // namespace

void require_whole_columns(const Particles& stars) {
  for_each_column(stars, [&](std::string_view name, const auto& column) {
    const bool is_optional = name == "position_low" || name == "component";
    if (column.size() == stars.size() || (is_optional && column.empty())) return;
    throw InputError(fmt::format("there are {} masses, but {} has {} entries", stars.size(), name,
                                 column.size()));
  });
}

std::vector<std::uint32_t> Editor::rows_of(const std::optional<Ids>& ids,
                                           std::size_t values) const {
  std::vector<std::uint32_t> rows(ids ? ids->size() : stars().size());
  if (values != rows.size()) {
    throw InputError(fmt::format("there are {} values for {} stars", values, rows.size()));
  }
  std::iota(rows.begin(), rows.end(), 0);
  if (!ids) return rows;

  std::unordered_map<std::uint64_t, std::optional<std::uint32_t>> unnamed;
  for (std::uint32_t row = 0; row < stars().size(); ++row) unnamed[stars().ids[row]] = row;
  std::ranges::transform(*ids, rows.begin(), [&](std::uint64_t id) {
    const auto star = unnamed.find(id);
    if (star == unnamed.end()) throw InputError(fmt::format("no star has the ID {}", id));
    if (!star->second) throw InputError(fmt::format("the ID {} is given twice", id));
    return *std::exchange(star->second, std::nullopt);
  });
  return rows;
}

/// Rounding must not put it after the state, or a resumed run would cut it from the log.
double Editor::event_time() const {
  const Timeline& timeline = setup_.timeline;
  const double stored = timeline.time_at(now_.sample.time);
  return timeline.direction() * (stored - now_.when.time) < 0 ? stored : now_.when.time;
}

Event Editor::event_of(EventKind kind, std::uint32_t row) const {
  Event event{.time = event_time(), .kind = kind, .star = {stars().ids[row], stars().mass[row]}};
  if (setup_.population) event.star.type = now_.sample.lives[row].type;
  return event;
}

Changes Editor::kick(std::span<const Vec3> velocity, const std::optional<Ids>& ids) const {
  const std::vector<std::uint32_t> rows = rows_of(ids, velocity.size());
  Changes changes;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (velocity[k] == Vec3{}) continue;
    changes.edits.push_back({.row = rows[k], .mass = stars().mass[rows[k]], .kick = velocity[k]});
    changes.events.emplace_back(event_of(EventKind::kick, rows[k])).speed = norm(velocity[k]);
  }
  if (!ids) keep_largest(changes.events, &Event::speed);
  return changes;
}

Changes Editor::move(std::span<const Vec3> displacement, const std::optional<Ids>& ids) const {
  const std::vector<std::uint32_t> rows = rows_of(ids, displacement.size());
  Changes changes;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const Vec3 shift = displacement[k];
    if (shift == Vec3{}) continue;
    changes.edits.push_back({.row = rows[k], .mass = stars().mass[rows[k]], .shift = shift});
    changes.events.emplace_back(event_of(EventKind::move, rows[k])).distance = norm(shift);
  }
  if (!ids) keep_largest(changes.events, &Event::distance);
  return changes;
}

Changes Editor::set_mass(std::span<const double> mass, const std::optional<Ids>& ids) const {
  const std::vector<std::uint32_t> rows = rows_of(ids, mass.size());
  Changes changes;
  double largest = 0;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const std::uint32_t row = rows[k];
    if (mass[k] == stars().mass[row]) continue;
    changes.edits.push_back({.row = row, .mass = mass[k]});
    Event event = event_of(EventKind::mass_change, row);
    event.star.mass = mass[k];
    const double change = std::abs(mass[k] - stars().mass[row]);
    if (!ids && change > largest) changes.events.clear();
    if (ids || change > largest) changes.events.push_back(event);
    largest = std::max(largest, change);
    if (!setup_.population) continue;

    if (changes.lives.empty()) changes.lives = now_.sample.lives;
    Life& life = changes.lives[row];
    if (setup_.population->evolves && !stellar::is_remnant(life.type)) {
      throw InputError(
          fmt::format("the mass of star {} follows from its evolution; remove it, and add another",
                      event.star.id));
    }
    const bool is_tracer = life.type == stellar::Type::none;
    Life anew = born(mass[k], is_tracer ? stellar::Type::main_sequence : life.type, event.star.id);
    anew.initial_mass = life.initial_mass;
    anew.spin = life.spin;
    anew.draws = life.draws;
    life = std::move(anew);
  }
  return changes;
}

Changes Editor::remove(const Ids& ids) const {
  Changes changes{.removed = rows_of(ids, ids.size())};
  if (changes.removed.size() == stars().size()) throw InputError("at least one star must stay");
  const Moment moment(now_.sample, now_.sample.potential, setup_.settings.gravity, setup_.timeline);
  changes.events = transfers_ended_by(moment, changes.removed);
  for (Event& event : changes.events) event.time = event_time();
  const PhasePoint& centre = now_.diagnostics.centre;
  for (const std::uint32_t row : changes.removed) {
    Event& event = changes.events.emplace_back(event_of(EventKind::removal, row));
    event.distance = norm(stars().position[row] - centre.position);
    event.speed = norm(stars().velocity[row] - centre.velocity);
  }
  return changes;
}

Life Editor::born(double mass, stellar::Type type, std::uint64_t id) const {
  if (!(mass >= 0 && std::isfinite(mass))) {
    throw InputError(
        fmt::format("star {} has mass {}, but it must be finite and not negative", id, mass));
  }
  const stellar::Population& population = *setup_.population;
  if (!population.evolves) return population.born(mass, type, id, population.start);
  const double time = setup_.timeline.time_at(now_.sample.time);
  Life life = population.born(mass, type, id, time);
  if (life.leg) population.plan(life, id, time + population.patience(time));
  return life;
}

/// Numbers their components as the run does. A star that has none is one of the "stars".
void Editor::adopt_components(Particles& added) const {
  if (added.component.empty() && stars().component.empty()) return;
  std::vector<std::string> names =
      stars().component.empty() ? std::vector<std::string>{"stars"} : stars().component_names;
  std::vector<std::uint32_t> component;
  for (std::size_t i = 0; i < added.size(); ++i) {
    if (!added.component.empty() && added.component[i] >= added.component_names.size()) {
      throw InputError(fmt::format("component {} has no name", added.component[i]));
    }
    const std::string name =
        added.component.empty() ? "stars" : added.component_names[added.component[i]];
    component.push_back(std::ranges::find(names, name) - names.begin());
    if (component.back() == names.size()) names.push_back(name);
  }
  added.component = std::move(component);
  added.component_names = std::move(names);
}

Changes Editor::add(const Snapshot& given) const {
  require_whole_columns(given.stars);
  const StellarColumns& stellar = given.stellar;
  if (!setup_.population && !(stellar.type.empty() && stellar.spin.empty())) {
    throw InputError(
        "stellar_type and spin need a run with stellar evolution, collisions or relativity");
  }
  Changes changes{.added = given.stars};
  Particles& added = changes.added;
  if (added.size() == 0) return {};
  adopt_components(added);
  changes.lives = now_.sample.lives;
  const PhasePoint& centre = now_.diagnostics.centre;
  for (std::size_t i = 0; i < added.size(); ++i) {
    changes.events.push_back({.time = event_time(),
                              .kind = EventKind::addition,
                              .star = {added.ids[i], added.mass[i]},
                              .distance = norm(added.position[i] - centre.position),
                              .speed = norm(added.velocity[i] - centre.velocity)});
    if (!setup_.population) continue;
    stellar::Type type = stellar::Type::main_sequence;
    if (!stellar.type.empty()) {
      type = stellar::Type{stellar.type.at(i)};
    } else if (!added.component.empty()) {
      type = remnant_named(added.component_names[added.component[i]]).value_or(type);
    }
    Life& life = changes.lives.emplace_back(born(added.mass[i], type, added.ids[i]));
    if (!stellar.spin.empty()) life.spin = stellar.spin.at(i);
    changes.events.back().star.type = life.type;
  }
  return changes;
}

}  // namespace kickdrift
