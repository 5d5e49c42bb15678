// Masses stay as they are within an interval, and catch up at its end: first by all that is slow
// beside the orbits of binaries, and then by supernovae, which are sudden.
#include <algorithm>
#include <utility>

#include "core/parallel.hpp"
#include "processes/bodies.hpp"
#include "processes/stellar.hpp"
#include "processes/winds.hpp"
#include "stellar/binary.hpp"

namespace kickdrift {
namespace {

/// However slowly the stars move, they catch up after this many Myr, or this part of their age.
constexpr double least_patience = 0.25;
constexpr double intervals_per_age = 32;

/// An interval ends this share of a star's age after its supernova, so that rounding cannot put it
/// before.
constexpr double supernova_slack = 1e-12;

constexpr double rsun = constants::solar_radius_in_pc;

Elements in_pc(Elements orbit) { return {orbit.semi_major_axis * rsun, orbit.eccentricity}; }

EventKind kind_of(stellar::InteractionKind kind) {
  constexpr std::array kinds{EventKind::mass_transfer, EventKind::common_envelope,
                             EventKind::collision, EventKind::disruption};
  return kinds.at(static_cast<std::size_t>(kind));
}

/// Takes all the stars from one time to another.
class Evolution {
 public:
  /// Without a `moment`, nothing is logged and nothing is sudden.
  Evolution(const stellar::Population& population, const State& state, const Moment* moment,
            double longest_period)
      : population_(population),
        stars_(state.stars),
        moment_(moment),
        lives_(state.lives),
        before_(hierarchies_of(state, constants::gravity, longest_period)),
        after_(before_),
        changes_{.lives = state.lives, .account = &EnergyBudget::stellar_evolution} {}

  Changes run(double from, double to) && {
    for (Body& body : after_)
      orbits::for_each_binary(body, [&](Orbit& binary) { interact(binary, from, to); });
    std::vector<stellar::Growth> growths(stars_.size());
    std::vector<std::uint8_t> has_interacted(stars_.size());
    for_each_index(stars_.size(), /*grain=*/256, [&](std::size_t row) {
      has_interacted[row] = changes_.lives[row].star != lives_[row].star;
      growths[row] = population_.grow(changes_.lives[row], stars_.ids[row], to);
    });

    const auto mass_at = [&](std::uint32_t row, double time) {
      const stellar::Growth& growth = growths[row];
      if (time < to && has_interacted[row] == 0 &&
          !(is_sudden(growth) && time >= growth.supernova->time)) {
        return stellar::appearance(population_.model, lives_[row].star, time).mass;
      }
      return is_sudden(growth) ? growth.supernova->progenitor.mass : growth.mass;
    };
    std::vector<PhasePoint> shifts(stars_.size());
    for_each_index(after_.size(), /*grain=*/128, [&](std::size_t k) {
      follow_winds(after_[k], mass_at, moment_ != nullptr ? from : to, to);
      add_shifts(before_[k], after_[k], shifts);
    });
    for (std::uint32_t row = 0; row < stars_.size(); ++row) {
      const stellar::Growth& growth = growths[row];
      const Vec3 kick = is_sudden(growth) ? growth.kick : Vec3{};
      if (is_sudden(growth)) log_supernova(row, growths);
      if (growth.mass == stars_.mass[row] && shifts[row] == PhasePoint{}) continue;
      changes_.edits.push_back(
          {row, growth.mass, shifts[row].velocity + kick, shifts[row].position});
    }
    remove_vanished(stars_, changes_);
    std::ranges::stable_sort(changes_.events, {}, &Event::encounter_time);
    return std::move(changes_);
  }

 private:
  bool is_sudden(const stellar::Growth& growth) const {
    return moment_ != nullptr && growth.supernova;
  }

  /// Takes a binary through its overflows, as far as its first supernova.
  void interact(Orbit& binary, double from, double to) {
    const RowPair rows{binary.first, binary.second};
    const auto [i, j] = rows;
    Life& first = changes_.lives[i];
    Life& second = changes_.lives[j];
    if (stars_.mass[i] == 0 || stars_.mass[j] == 0) return;
    if (stellar::is_compact(first.type) && stellar::is_compact(second.type)) return;
    const Elements orbit = binary.kepler.elements();
    const stellar::EvolvedBinary evolved = stellar::evolve_binary(
        population_.model,
        {{first.star, second.star}, {orbit.semi_major_axis / rsun, orbit.eccentricity}}, from, to);
    if (evolved.interactions.empty() && evolved.binary.orbit.eccentricity == orbit.eccentricity) {
      return;
    }
    // In the midst of an encounter, the elements say little about where the stars will be.
    if (moment_ != nullptr && !disturbances_) disturbances_.emplace(*moment_);
    if (disturbances_ && !disturbances_->is_undisturbed(rows, orbit)) return;

    log_interactions(rows, evolved.interactions);
    if (evolved.outcome == stellar::Outcome::merged) {
      const auto [kept, lost] = heavier_first(stars_, rows);
      changes_.lives[kept] = population_.product_of(changes_.lives[kept], changes_.lives[lost],
                                                    evolved.binary.stars[0], evolved.time);
      changes_.lives[lost] = {};
      binary.kepler.separation = binary.kepler.velocity = {};
      return;
    }
    first.star = evolved.binary.stars[0];
    second.star = evolved.binary.stars[1];
    binary.kepler = orbits::circle_through(
        binary.kepler, constants::gravity * (evolved.now[0].mass + evolved.now[1].mass),
        evolved.binary.orbit.semi_major_axis * rsun);
  }

  /// Episodes of transfer that follow each other are one row.
  void log_interactions(RowPair rows, std::span<const stellar::Interaction> interactions) {
    if (moment_ == nullptr) return;
    const stellar::Interaction* last = nullptr;
    for (const stellar::Interaction& each : interactions) {
      const std::size_t donor = each.donor;
      const bool has_merged = each.after[1].type == stellar::Type::none;
      // The star that a merger leaves comes first, and otherwise the donor.
      const RowPair named = has_merged   ? heavier_first(stars_, rows)
                            : donor == 0 ? rows
                                         : RowPair{rows.second, rows.first};
      const std::size_t first = named.first == rows.first ? 0 : 1;
      const bool goes_on = last != nullptr && last->kind == each.kind && last->donor == donor &&
                           each.kind == stellar::InteractionKind::mass_transfer;
      if (!goes_on) {
        Event& event = changes_.events.emplace_back(event_of(*moment_, kind_of(each.kind), named));
        event.star = {event.star.id, each.before[first].mass, each.before[first].type};
        event.other = Participant{stars_.ids[named.second], each.before[1 - first].mass,
                                  each.before[1 - first].type};
        event.before = in_pc(each.orbit_before);
        event.encounter_time = each.time;
      }
      Event& event = changes_.events.back();
      const stellar::Appearance& left = each.after[has_merged ? 0 : first];
      event.star_after = Aftermath{left.type, left.mass};
      last = &each;
      if (has_merged) continue;
      event.other_after = Aftermath{each.after[1 - first].type, each.after[1 - first].mass};
      event.after = in_pc(each.orbit_after);
    }
  }

  void log_supernova(std::uint32_t row, std::span<const stellar::Growth> growths) {
    const stellar::Growth& growth = growths[row];
    const stellar::Supernova& supernova = growth.supernova.value();
    const Orbit* binary = nullptr;
    for (const Body& body : after_) {
      orbits::for_each_binary(body, [&](const Orbit& each) {
        const bool is_its = each.first == row || each.second == row;
        if (is_its && growths[each.first + each.second - row].mass > 0) binary = &each;
      });
    }
    const std::uint32_t other = binary == nullptr ? row : binary->first + binary->second - row;
    Event& event =
        changes_.events.emplace_back(event_of(*moment_, EventKind::supernova, {row, other}));
    event.star = {stars_.ids[row], supernova.progenitor.mass, supernova.progenitor.type};
    event.star_after = Aftermath{supernova.remnant.type, supernova.remnant.mass};
    event.encounter_time = supernova.time;
    event.kick = norm(growth.kick);
    if (supernova.remnant.type == stellar::Type::black_hole) {
      event.spin = norm(changes_.lives[row].spin);
    }
    if (other == row) return;

    event.other = Participant{stars_.ids[other], growths[other].mass, changes_.lives[other].type};
    event.before = binary->kepler.elements();
    const std::uint32_t i = binary->first;
    const std::uint32_t j = binary->second;
    const KeplerOrbit kicked{constants::gravity * (growths[i].mass + growths[j].mass),
                             binary->kepler.separation,
                             binary->kepler.velocity + (growths[j].kick - growths[i].kick)};
    if (growth.mass > 0 && kicked.energy() < 0) event.after = kicked.elements();
  }

  const stellar::Population& population_;
  const Particles& stars_;
  const Moment* moment_;
  std::span<const Life> lives_;  ///< As they were.
  Forest before_;
  Forest after_;
  std::optional<Disturbances> disturbances_;
  Changes changes_;
};

class StellarEvolution final : public Process {
 public:
  explicit StellarEvolution(SharedPopulation population) : population_(std::move(population)) {}

  bool acts_at_outputs() const override { return true; }

  void begin(const Moment& now, Notes& notes) const override { notes.stellar_time = now.time(); }

  double patience(const Moment& now) const override {
    const double age = population_->age + (now.time() - population_->start);
    double patience = std::max(least_patience, age / intervals_per_age);
    for (const Life& life : now.state.lives) {
      const double left = life.star.end_time - now.time();
      if (left < patience &&
          stellar::advance(population_->model, life.star, life.star.end_time).supernova) {
        patience = std::max(left, 0.0) + supernova_slack * (age + std::abs(now.time()) + 1);
      }
    }
    return patience;
  }

  Changes act(const Moment& now, Notes& notes) const override {
    const double interval = now.state.tuning.interval * now.timeline.dt;
    // A slower orbit feels each interval's loss of mass as it comes.
    const double period = 2 * interval;
    return Evolution(*population_, now.state, &now, period / constants::time_unit_in_myr)
        .run(std::exchange(notes.stellar_time, now.time()), now.time());
  }

 private:
  SharedPopulation population_;
};

}  // namespace

std::unique_ptr<Process> make_stellar_evolution(SharedPopulation population) {
  return std::make_unique<StellarEvolution>(std::move(population));
}

Changes ageing(const stellar::Population& population, const State& state, double from, double to) {
  return Evolution(population, state, nullptr, HUGE_VAL).run(from, to);
}

}  // namespace kickdrift
