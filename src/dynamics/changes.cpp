#include "dynamics/changes.hpp"

#include <limits>

#include "core/columns.hpp"
#include "dynamics/sudden_tides.hpp"
#include "orbits/forest.hpp"

namespace kickdrift {
namespace {

/// The new row of each old one.
class Renumbering {
 public:
  Renumbering(std::size_t count, const std::vector<std::uint32_t>& removed) : rows_(count) {
    for (const std::uint32_t row : removed) rows_.at(row) = gone;
    std::uint32_t next = 0;
    for (std::uint32_t& row : rows_) row = row == gone ? gone : next++;
  }

  /// Drops the entries of the stars that are gone from an array that has one a star, or none.
  template <class T>
  void compact(std::vector<T>& column) const {
    std::size_t kept = 0;
    for (std::size_t row = 0; row < column.size(); ++row) {
      if (rows_[row] != gone) column[kept++] = column[row];
    }
    column.resize(kept);
  }

  /// Renumbers the rows that `rows_of` finds in each record, and drops those that lose a star.
  template <class Record, class RowsOf>
  void update(std::vector<Record>& records, const RowsOf& rows_of) const {
    std::size_t kept = 0;
    for (Record& record : records) {
      bool is_whole = true;
      for (std::uint32_t* row : rows_of(record)) is_whole &= (*row = rows_[*row]) != gone;
      if (is_whole) records[kept++] = record;
    }
    records.resize(kept);
  }

 private:
  static constexpr std::uint32_t gone = std::numeric_limits<std::uint32_t>::max();

  std::vector<std::uint32_t> rows_;
};

void attach(std::uint32_t row, Tails& tails) {
  if (tails.holds(row)) tails.is_detached[row] = 0;
}

/// The bodies whose stars have been changed take their orbits from them anew. One that has lost a
/// star, or is no longer bound, is left as single stars for the method to regroup.
void refold(const Changes& changes, double gravitational_constant, State& state) {
  enum : std::uint8_t { untouched, edited, removed };
  std::vector<std::uint8_t> fate(state.stars.size() + 1);
  for (const Changes::Edit& edit : changes.edits) fate[edit.row] = edited;
  for (const std::uint32_t row : changes.removed) fate.at(row) = removed;
  for (const Collision& each : state.collisions) {
    if (fate[each.other_row] == edited) fate[each.row] = removed;  // Its tree has the pair as one.
  }
  std::erase_if(state.forest, [&](Body& body) {
    std::uint8_t worst = untouched;
    for (const std::uint32_t row : orbits::rows_of(body)) {
      worst = std::max(worst, fate[std::min<std::size_t>(row, fate.size() - 1)]);
    }
    // Stars that have parted must pull each other again.
    const auto part = [&] {
      for (const std::uint32_t row : orbits::rows_of(body)) attach(row, state.tails);
      return true;
    };
    if (worst != edited) return worst == removed && part();
    body.energy -= orbits::inner_energy(orbits::tree_of(body));
    orbits::fold(state.stars, gravitational_constant, body);
    body.energy += orbits::inner_energy(orbits::tree_of(body));
    body.quiet_time = 0;
    return !std::ranges::all_of(body.orbits, [](const Orbit& each) {
      return each.kepler.energy() < 0;
    }) && part();
  });
}

void append(const Particles& added, State& state) {
  Particles& stars = state.stars;
  const std::size_t count = stars.size() + added.size();
  const auto extend = [&](auto& column, const auto& more) {
    column.resize(count - added.size());
    column.insert(column.end(), more.begin(), more.end());
    column.resize(count);
  };
  extend(stars.ids, added.ids);
  extend(stars.mass, added.mass);
  extend(stars.position, added.position);
  extend(stars.velocity, added.velocity);
  if (!stars.position_low.empty()) extend(stars.position_low, added.position_low);
  if (!added.component.empty()) {
    extend(stars.component, added.component);
    stars.component_names = added.component_names;
  }
  if (!state.widening.empty()) state.widening.resize(count);
  if (!state.tails.is_detached.empty()) state.tails.is_detached.resize(count);
  state.jerk.clear();
  if (!state.notes.has_left.empty()) state.notes.has_left.resize(count);
  if (!state.notes.drag.members.empty()) state.notes.drag.members.resize(count);
}

}  // namespace

void apply(const Changes& changes, double gravitational_constant, State& state) {
  Particles& stars = state.stars;
  const SuddenTides tides(changes, gravitational_constant, state);
  tides.add(-1, {});
  for (const auto& [row, mass, kick, shift] : changes.edits) {
    stars.mass.at(row) = mass;
    stars.velocity[row] += kick;
    if (shift == Vec3{}) continue;
    Point star{.position = stars.position[row]};
    if (!stars.position_low.empty()) star.position_low = stars.position_low[row];
    star.move(shift);
    stars.position[row] = star.position;
    if (!stars.position_low.empty()) stars.position_low[row] = star.position_low;
  }
  refold(changes, gravitational_constant, state);
  // A user may have put any star anywhere.
  if (changes.account == nullptr &&
      (changes.added.size() > 0 ||
       std::ranges::any_of(changes.edits, [](const auto& edit) { return edit.shift != Vec3{}; }))) {
    state.tails.is_detached.clear();
  }
  if (changes.added.size() > 0) append(changes.added, state);
  tides.add(1, changes.removed);
  stars.origin.velocity += changes.origin_kick;
  if (!changes.lives.empty()) state.lives = changes.lives;
  state.collisions.clear();  // Their products are the first changes.
  std::vector<std::uint8_t>& is_detached = state.tails.is_detached;
  if (!changes.is_detached.empty()) is_detached = changes.is_detached;
  if (!changes.removed.empty()) {
    for (const std::uint32_t row : changes.removed) state.removed_mass += stars.mass[row];
    drop_stars(changes.removed, state);
  }
  // A method needs a star.
  if (std::ranges::count(is_detached, 0) == 0) is_detached.clear();
}

void drop_stars(const std::vector<std::uint32_t>& rows, State& state) {
  Particles& stars = state.stars;
  const Renumbering renumbering(stars.size(), rows);
  for_each_column(stars, [&](const char*, auto& column) { renumbering.compact(column); });
  renumbering.compact(state.lives);
  renumbering.compact(state.notes.has_left);
  renumbering.compact(state.notes.drag.members);

  const auto both = [](RowPair& pair) { return std::array{&pair.first, &pair.second}; };
  renumbering.compact(state.tails.is_detached);
  renumbering.compact(state.widening);
  renumbering.compact(state.jerk);
  renumbering.update(state.bound_pairs, both);
  renumbering.update(state.forest, [](Body& body) {
    boost::container::small_vector<std::uint32_t*, 4> own{&body.row};
    for (Orbit& orbit : body.orbits) own.insert(own.end(), {&orbit.first, &orbit.second});
    own.erase(std::remove_if(own.begin(), own.end(), [](auto* row) { return *row == pinned_row; }),
              own.end());
    return own;
  });
  renumbering.update(state.notes.binaries, [&](KnownBinary& each) { return both(each.rows); });
  renumbering.update(state.notes.candidates, [](Candidate& each) { return std::array{&each.row}; });
  const auto of_meeting = [](auto& each) { return std::array{&each.row, &each.other_row}; };
  renumbering.update(state.flybys, of_meeting);
  renumbering.update(state.collisions, of_meeting);
}

}  // namespace kickdrift
