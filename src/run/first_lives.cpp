#include "run/first_lives.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "analysis/binaries.hpp"
#include "analysis/multiples.hpp"
#include "io/tracks_file.hpp"
#include "processes/bodies.hpp"
#include "run/ageing.hpp"

namespace kickdrift {
namespace {

/// A generated binary starts at least so many times as far apart as contact.
constexpr double least_clearance = 1.1;

/// Of the table of tracks that 0.2.0 had built in, whose stars are now COSMIC's.
constexpr std::string_view first_tracks_hash = "crc32:6cf41c96";

/// A star whose mass or type the user has changed starts anew.
std::vector<Life> carried_on(const Particles& stars, const stellar::Population& population,
                             const StellarColumns& stored) {
  std::unordered_map<std::uint64_t, const Transfer*> transfers;
  for (const Transfer& each : stored.transfers) transfers[each.id] = &each;
  std::vector<Life> lives;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const stellar::Star& star = stored.stars.at(i);
    const stellar::Type type{stored.type.at(i)};
    const double mass = stars.mass[i];
    const auto transfer = transfers.find(stars.ids[i]);
    const bool is_same = mass > 0 && star.type == type && star.track_mass > 0 &&
                         (star.mass == 0 || std::abs(star.mass / mass - 1) < 1e-6);
    lives.push_back(
        is_same ? population.carried_on(
                      stored, i, transfer == transfers.end() ? nullptr : transfer->second, mass)
                : population.born(mass, type, stars.ids[i], population.start));
  }
  return lives;
}

stellar::Type given_type(const Particles& stars, std::size_t row, const Provenance& provenance) {
  const std::vector<stellar::Type>& types = provenance.types;
  if (!types.empty()) return types[types.size() == 1 ? 0 : row];
  const std::vector<std::uint8_t>& stored = provenance.source.stellar.type;
  if (!stored.empty()) return stellar::Type{stored[row]};
  if (stars.component.empty()) return stellar::Type::main_sequence;
  return remnant_named(stars.component_names.at(stars.component[row]))
      .value_or(stellar::Type::main_sequence);
}

std::vector<Life> born_at(double time, const Particles& stars,
                          const stellar::Population& population, const Provenance& provenance,
                          const Document& document) {
  if (provenance.types.size() > 1 && provenance.types.size() != stars.size()) {
    document.refuse("cluster.stellar_type", fmt::format("it has {} types for {} stars",
                                                        provenance.types.size(), stars.size()));
  }
  std::vector<Life> lives;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    try {
      lives.push_back(
          population.born(stars.mass[i], given_type(stars, i, provenance), stars.ids[i], time));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {} (its ID is {})", document.place_of("cluster"),
                                   error.what(), stars.ids[i]));
    }
  }
  return lives;
}

std::vector<RowPair> rows_of_binaries(const Particles& stars) {
  std::vector<RowPair> pairs;
  if (count_massive(stars) < 2) return pairs;
  for (const Binary& each : find_binaries(stars, Neighbours(stars), {constants::gravity})) {
    pairs.push_back(
        {static_cast<std::uint32_t>(each.first), static_cast<std::uint32_t>(each.second)});
  }
  return pairs;
}

/// A binary whose stars would touch or overflow gets a rounder orbit with the same axis, or else
/// the smallest circle that keeps them apart.
void part_binaries(State& state) {
  std::vector<PhasePoint> shifts(state.stars.size());
  for (const Body& before : hierarchies_of(state, constants::gravity, HUGE_VAL)) {
    Body after = before;
    KeplerOrbit& orbit = after.orbits.back().kepler;
    const auto newborn = [&](std::uint32_t row) {
      return stellar::Appearance{.mass = state.stars.mass[row], .radius = state.lives[row].radius};
    };
    const double least =
        least_clearance * constants::solar_radius_in_pc *
        stellar::least_pericentre(newborn(after.row), newborn(after.orbits.back().second));
    if (orbit.pericentre() >= least) continue;
    const double a = std::max(orbit.semi_major_axis(), least);
    orbit = orbits::circle_through(orbit, orbit.gm, 2 * a - least);
    orbit.velocity = std::sqrt(least / a) * orbit.velocity;
    add_shifts(before, after, shifts);
  }
  Changes changes;
  for (std::uint32_t row = 0; row < shifts.size(); ++row) {
    changes.edits.push_back(
        {row, state.stars.mass[row], shifts[row].velocity, shifts[row].position});
  }
  apply(changes, constants::gravity, state);
}

/// The binaries, and then the orbits of any third stars and planets.
std::vector<RowPair> links_of(const State& state, bool has_hierarchies) {
  std::vector<RowPair> links = state.bound_pairs;
  if (!has_hierarchies || state.stars.size() < 2) return links;
  const Multiples found =
      find_multiples(state.stars, Neighbours(state.stars), {constants::gravity});
  for (const auto [first, second] : found.links) {
    links.push_back({static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(second)});
  }
  return links;
}

}  // namespace

void default_metallicity(Document& document, const StellarColumns& stored) {
  if (stored.stars.empty() || !document.has("stellar_evolution")) return;
  Section(document, "stellar_evolution").fallback("metallicity", {stored.metallicity});
}

SharedPopulation make_population(const Document& document, const StellarSettings& settings,
                                 double start, double age, const Snapshot& source) {
  if (!settings.any()) return nullptr;
  const std::optional<TrackTable> table =
      settings.tracks ? std::optional(read_tracks(*settings.tracks)) : std::nullopt;
  stellar::Settings model = settings.model;
  const StellarColumns& stored = source.stellar;
  const bool have_lived =
      !stored.stars.empty() && (settings.evolves || settings.close_physics.collisions);
  if (have_lived) {
    const bool had_own = !stored.tracks_hash.empty() && stored.tracks_hash != first_tracks_hash;
    if (table ? stored.tracks_hash != table->hash : had_own) {
      document.refuse("stellar_evolution.tracks",
                      fmt::format("the stars have lived by {}, and {}",
                                  stored.tracks_hash.empty() ? "COSMIC's formulae"
                                                             : "the table " + stored.tracks_hash,
                                  table ? table->name + " is " + table->hash : "need it to go on"));
    }
    if (settings.evolves && model.metallicity != stored.metallicity) {
      document.refuse("stellar_evolution.metallicity",
                      fmt::format("the stars of the snapshot have {}", stored.metallicity));
    }
    model.metallicity = stored.metallicity;
  }
  try {
    return std::make_shared<const stellar::Population>(
        stellar::Population{{model, table ? &*table : nullptr},
                            settings.evolves,
                            settings.close_physics,
                            start,
                            age,
                            settings.seed.value_or(source.seed)});
  } catch (const InputError& error) {
    document.refuse("stellar_evolution.metallicity", error.what());
  }
}

std::vector<Life> first_lives(Particles& stars, const stellar::Population& population, double age,
                              const Provenance& provenance, const Document& document,
                              const std::function<void(double)>& progress) {
  const StellarColumns& stored = provenance.source.stellar;
  const bool has_lived = !stored.stars.empty() && population.has_types();
  if (has_lived && (age > 0 || !provenance.types.empty())) {
    document.refuse(age > 0 ? "stellar_evolution.age" : "cluster.stellar_type",
                    "the stars of the snapshot carry on as they are; leave it out");
  }
  const double birth = population.start - age;
  State state{.lives = has_lived ? carried_on(stars, population, stored)
                                 : born_at(birth, stars, population, provenance, document)};
  for (std::size_t i = 0; i < stored.spin.size(); ++i) state.lives[i].spin = stored.spin[i];
  const bool is_generated = !provenance.cluster_sizes.empty();
  if (!population.has_types() || (!is_generated && age == 0)) return std::move(state.lives);

  state.bound_pairs = rows_of_binaries(stars);
  state.stars = std::move(stars);
  if (is_generated) part_binaries(state);
  if (age > 0) {
    state.bound_pairs = links_of(state, provenance.has_hierarchies || !is_generated);
    grow_old(state, population, provenance.cluster_sizes, progress);
  }
  stars = std::move(state.stars);
  return std::move(state.lives);
}

void plan_first_legs(const Particles& stars, const stellar::Population& population,
                     std::vector<Life>& lives) {
  State state{.stars = stars, .lives = std::move(lives), .bound_pairs = rows_of_binaries(stars)};
  plan_ahead(population, state, population.start);
  lives = std::move(state.lives);
}

SharedPopulation started_at(double start, stellar::Population population,
                            std::vector<Life>& lives) {
  for (Life& life : lives) {
    life.since = start + (life.since - life.time);
    life.time = start;
  }
  population.start = start;
  return std::make_shared<const stellar::Population>(std::move(population));
}

}  // namespace kickdrift
