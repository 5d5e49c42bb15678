// After each interval, the binaries that are known are looked at again, and new ones are looked for
// in the forest and among bound neighbours. A pair in the midst of an encounter is left as it was
// last seen, so the log holds the outcome of a resonance and not each of its turns.
#include <algorithm>
#include <limits>

#include "processes/bodies.hpp"
#include "processes/processes.hpp"

namespace kickdrift {
namespace {

/// A binary has broken up once its stars are this many of its last semi-major axes apart.
constexpr double broken_separation = 10;

/// Smaller changes of the axis are not worth summing the tide for.
constexpr double least_change = 0.01;

constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

/// The log's work at one moment.
class Review {
 public:
  Review(const Moment& now, Notes& notes)
      : now_(now),
        stars_(now.state.stars),
        disturbances_(now),
        notes_(notes),
        binary_of_(stars_.size(), none) {
    for (std::uint32_t k = 0; k < notes.binaries.size(); ++k) enrol(k);
  }

  Events run() {
    for (const Event& each : now_.events) {
      if (each.kind != EventKind::supernova || !each.other || each.after.semi_major_axis > 0)
        continue;
      const std::uint32_t row = row_of(stars_, each.star);
      if (row < stars_.size() && binary_of_[row] != none) break_up(binary_of_[row]);
    }
    for (std::uint32_t k = 0; k < notes_.binaries.size(); ++k) {
      if (is_enrolled(k)) update(notes_.binaries[k]);
    }
    for (const Body& body : now_.state.forest) {
      orbits::for_each_binary(body, [&](const Orbit& orbit) { consider(orbits::rows_of(orbit)); });
    }
    for (const RowPair pair : now_.state.bound_pairs) consider(pair);
    for (std::uint32_t k = 0; k < notes_.binaries.size(); ++k) {
      if (is_enrolled(k) && has_parted(notes_.binaries[k])) break_up(k);
    }
    std::vector<KnownBinary> kept;
    for (std::uint32_t k = 0; k < notes_.binaries.size(); ++k) {
      if (is_enrolled(k)) kept.push_back(notes_.binaries[k]);
    }
    notes_.binaries = std::move(kept);
    return std::move(events_);
  }

 private:
  void enrol(std::uint32_t k) {
    const RowPair rows = notes_.binaries[k].rows;
    binary_of_[rows.first] = binary_of_[rows.second] = k;
  }
  void strike_off(std::uint32_t k) {
    const RowPair rows = notes_.binaries[k].rows;
    binary_of_[rows.first] = binary_of_[rows.second] = none;
  }
  bool is_enrolled(std::uint32_t k) const { return binary_of_[notes_.binaries[k].rows.first] == k; }

  double binding_energy(RowPair pair, const Elements& orbit) const {
    return now_.gravity.constant * stars_.mass[pair.first] * stars_.mass[pair.second] /
           (2 * orbit.semi_major_axis);
  }

  bool has_parted(const KnownBinary& binary) const {
    return norm(stars_.separation(binary.rows.first, binary.rows.second)) >
           broken_separation * binary.orbit.semi_major_axis;
  }

  /// A soft binary keeps the orbit that it was first seen with, until it has shrunk to half of it.
  /// One that only the cooling of the cluster has made hard is not news.
  void update(KnownBinary& binary) {
    binary.earlier_orbit = binary.orbit;
    const Elements orbit = elements_of(now_, binary.rows);
    const double change = orbit.semi_major_axis / binary.orbit.semi_major_axis;
    if (!(change > 0)) return;
    if (!binary.is_hard) {
      binary.is_hard = binding_energy(binary.rows, binary.orbit) > notes_.kt;
      const bool has_hardened = change < 0.5 && binding_energy(binary.rows, orbit) > notes_.kt;
      if (binary.is_hard || !has_hardened || !disturbances_.is_undisturbed(binary.rows, orbit))
        return;
      events_.push_back(event(EventKind::binary_formed, binary.rows, binary.orbit, orbit));
      binary = {binary.rows, orbit, binary.orbit, true};
    } else if (std::abs(change - 1) < least_change) {
      binary.orbit.eccentricity = orbit.eccentricity;
    } else if (disturbances_.is_undisturbed(binary.rows, orbit)) {
      binary.orbit = orbit;
    }
  }

  /// Whether the star is in a binary that is still there, and is bound by more than `energy`.
  bool is_taken(std::uint32_t row, double energy) const {
    if (binary_of_[row] == none) return false;
    const KnownBinary& binary = notes_.binaries[binary_of_[row]];
    return !has_parted(binary) && binding_energy(binary.rows, binary.orbit) > energy;
  }

  void consider(RowPair pair) {
    const auto [i, j] = pair;
    if (binary_of_[i] == binary_of_[j] && binary_of_[i] != none) return;
    // No orbit reaches beyond twice its axis, which passes over nearly all pairs at once.
    const double widest = now_.gravity.constant * stars_.mass[i] * stars_.mass[j] / notes_.kt;
    if (!(norm_squared(stars_.position[j] - stars_.position[i]) < widest * widest)) return;
    const Elements orbit = elements_of(now_, pair);
    const double energy = binding_energy(pair, orbit);
    if (!(energy > notes_.kt) || is_taken(i, energy) || is_taken(j, energy)) return;
    if (!disturbances_.is_undisturbed(pair, orbit)) return;

    // The star that has come from a hard binary, or from the harder one, is the one that stays.
    if (hardness_of(j) > hardness_of(i)) std::swap(pair.first, pair.second);
    KnownBinary formed{{i, j}, orbit, {}, true};
    if (hardness_of(pair.first) > 0) {
      const KnownBinary& old = notes_.binaries[binary_of_[pair.first]];
      formed.earlier_orbit = old.orbit;
      events_.push_back(event(EventKind::exchange, pair, old.orbit, orbit));
      events_.back().third =
          participant(now_.state, old.rows.first == pair.first ? old.rows.second : old.rows.first);
    } else {
      events_.push_back(event(EventKind::binary_formed, heavier_first(stars_, pair), {}, orbit));
    }
    if (binary_of_[pair.first] != none) strike_off(binary_of_[pair.first]);
    if (binary_of_[pair.second] != none) break_up(binary_of_[pair.second]);
    notes_.binaries.push_back(formed);
    enrol(notes_.binaries.size() - 1);
  }

  /// The binding energy of the hard binary that a star is in, or zero.
  double hardness_of(std::uint32_t row) const {
    if (binary_of_[row] == none) return 0;
    const KnownBinary& binary = notes_.binaries[binary_of_[row]];
    return binary.is_hard ? binding_energy(binary.rows, binary.orbit) : 0;
  }

  void break_up(std::uint32_t k) {
    const KnownBinary& binary = notes_.binaries[k];
    strike_off(k);
    if (!binary.is_hard) return;
    events_.push_back(
        event(EventKind::binary_broken, heavier_first(stars_, binary.rows), binary.orbit, {}));
  }

  Event event(EventKind kind, RowPair pair, const Elements& before, const Elements& after) const {
    Event found = event_of(now_, kind, pair);
    found.before = before;
    found.after = after;
    found.cause = Cause::encounter;
    for (const Event& own : now_.events) {  // Of the stars' own lives.
      if (own.star.id != found.star.id && own.star.id != found.other->id) continue;
      found.cause = own.kind == EventKind::supernova ? Cause::supernova : Cause::none;
      found.encounter_time = own.encounter_time;
    }
    return found;
  }

  const Moment& now_;
  const Particles& stars_;
  Disturbances disturbances_;
  Notes& notes_;
  std::vector<std::uint32_t> binary_of_;  ///< For each star, an index into the known binaries.
  Events events_;
};

/// Zero if the members are too few to have a temperature.
double members_kt(const Diagnostics& cluster, const Particles& stars) {
  std::vector<std::uint8_t> is_counted(stars.size());
  for (std::size_t i = 0; i < stars.size(); ++i) {
    if (cluster.bound[i] != 0 && stars.mass[i] > 0) is_counted[cluster.body_of_star[i]] = 1;
  }
  const auto bodies = std::ranges::count(is_counted, 1);
  const double dispersion = cluster.velocity_dispersion;
  return bodies > 2 ? cluster.bound_mass * dispersion * dispersion / bodies : 0;
}

class BinaryLog final : public Process {
 public:
  explicit BinaryLog(double energy_scale) : energy_scale_(energy_scale) {}

  void begin(const Moment& now, Notes& notes) const override {
    const Particles& stars = now.state.stars;
    const Diagnostics& cluster = now.diagnostics();
    const double bodies = count_massive(stars) - cluster.binaries.size();
    notes.kt = 2 * energy_scale_ / (3 * std::max(bodies, 1.0));
    for (const Binary& binary : cluster.binaries) {
      const Elements orbit{binary.semi_major_axis, binary.eccentricity};
      const RowPair rows{static_cast<std::uint32_t>(binary.first),
                         static_cast<std::uint32_t>(binary.second)};
      notes.binaries.push_back({rows, orbit, orbit, binary.binding_energy > notes.kt});
    }
  }

  Changes act(const Moment& now, Notes& notes) const override {
    if (now.is_census()) {
      const double kt = members_kt(now.diagnostics(), now.state.stars);
      if (kt > 0) notes.kt = kt;
    }
    return {.events = Review(now, notes).run()};
  }

 private:
  double energy_scale_;
};

}  // namespace

std::unique_ptr<Process> make_binary_log(double energy_scale) {
  return std::make_unique<BinaryLog>(energy_scale);
}

}  // namespace kickdrift
