#include "run/first_lives.hpp"

#include <fmt/core.h>

#include <numeric>

#include "analysis/binaries.hpp"
#include "analysis/multiples.hpp"
#include "io/tracks_file.hpp"
#include "processes/bodies.hpp"
#include "stellar/binary.hpp"

namespace kickdrift {
namespace {

/// A generated binary starts at least so many times as far apart as contact.
constexpr double least_clearance = 1.1;

std::vector<Life> carried_on(const stellar::Population& population, const Snapshot& source) {
  const StellarColumns& stored = source.stellar;
  std::vector<Life> lives;
  for (std::size_t i = 0; i < stored.stars.size(); ++i) {
    const stellar::Star star = stored.stars[i].later_by(population.start - source.time);
    const stellar::Appearance now = appearance(population.model, star, population.start);
    lives.push_back({star, stored.initial_mass[i], {}, stored.draws[i], now.type, now.radius});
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
  for (const Binary& each : find_binaries(stars, Neighbours(stars), {constants::gravity})) {
    pairs.push_back(
        {static_cast<std::uint32_t>(each.first), static_cast<std::uint32_t>(each.second)});
  }
  return pairs;
}

/// A binary whose stars would touch or overflow gets a rounder orbit with the same axis, or else
/// the smallest circle that keeps them apart.
void part_binaries(State& state, const stellar::Population& population, double birth) {
  std::vector<PhasePoint> shifts(state.stars.size());
  for (const Body& before : hierarchies_of(state, constants::gravity, HUGE_VAL)) {
    Body after = before;
    KeplerOrbit& orbit = after.orbits.back().kepler;
    const auto newborn = [&](std::uint32_t row) {
      return appearance(population.model, state.lives[row].star, birth);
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

/// In steps, because a binary is followed only as far as a supernova in each.
void grow_old(State& state, const stellar::Population& population, double age) {
  const double birth = population.start - age;
  for (double done = 0; done < age;) {
    const double next = std::min(std::max(1.5 * done, 3.0), age);
    apply(ageing(population, state, birth + done, next < age ? birth + next : population.start),
          constants::gravity, state);
    done = next;
  }
}

/// The binaries, and then the orbits of any third stars and planets.
std::vector<RowPair> links_of(const State& state, bool has_hierarchies) {
  std::vector<RowPair> links = state.bound_pairs;
  if (!has_hierarchies) return links;
  const Multiples found =
      find_multiples(state.stars, Neighbours(state.stars), {constants::gravity});
  for (const auto [first, second] : found.links) {
    links.push_back({static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(second)});
  }
  return links;
}

/// Slows the single stars, and those that are linked as wholes.
void slow_down(Particles& stars, std::span<const RowPair> links, double factor) {
  std::vector<double> mass = stars.mass;
  std::vector<Vec3> motion = stars.velocity;
  std::vector<std::uint32_t> leader(stars.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto leader_of = [&](std::uint32_t row) {
    while (leader[row] != row) row = leader[row];
    return row;
  };
  for (const auto [first, second] : links) {
    const std::uint32_t i = leader_of(first);
    const std::uint32_t j = leader_of(second);
    if (i == j) continue;
    leader[j] = i;
    mass[i] += mass[j];
    if (mass[j] > 0) motion[i] += mass[j] / mass[i] * (motion[j] - motion[i]);
  }
  for (std::uint32_t i = 0; i < stars.size(); ++i) {
    stars.velocity[i] += (factor - 1) * motion[leader_of(i)];
  }
}

}  // namespace

void default_metallicity(Document& document, const StellarColumns& stored) {
  if (stored.stars.empty() || !document.has("stellar_evolution")) return;
  Section(document, "stellar_evolution").fallback("metallicity", {stored.metallicity});
}

SharedPopulation make_population(const Document& document, const StellarSettings& settings,
                                 double start, const Snapshot& source) {
  if (!settings.any()) return nullptr;
  const TrackTable table = settings.tracks ? read_tracks(*settings.tracks) : built_in_tracks();
  stellar::Settings model = settings.model;
  const StellarColumns& stored = source.stellar;
  if (!stored.stars.empty() && (settings.evolves || settings.close_physics.collisions)) {
    if (stored.tracks_hash != table.hash) {
      document.refuse("stellar_evolution.tracks",
                      fmt::format("the stars have lived by the table {}, and {} is {}",
                                  stored.tracks_hash, table.name, table.hash));
    }
    if (settings.evolves && model.metallicity != stored.metallicity) {
      document.refuse("stellar_evolution.metallicity",
                      fmt::format("the stars of the snapshot have {}", stored.metallicity));
    }
    model.metallicity = stored.metallicity;
  }
  try {
    return std::make_shared<const stellar::Population>(
        stellar::Population{{table, model},
                            table.hash,
                            settings.evolves,
                            settings.close_physics,
                            start,
                            settings.age,
                            settings.seed.value_or(source.seed)});
  } catch (const InputError& error) {
    document.refuse("stellar_evolution.metallicity", error.what());
  }
}

std::vector<Life> first_lives(Particles& stars, const stellar::Population& population, double age,
                              const Provenance& provenance, const Document& document) {
  const StellarColumns& stored = provenance.source.stellar;
  const bool has_lived = !stored.stars.empty() && population.has_types();
  if (has_lived && (age > 0 || !provenance.types.empty())) {
    document.refuse(age > 0 ? "stellar_evolution.age" : "cluster.stellar_type",
                    "the stars of the snapshot carry on as they are; leave it out");
  }
  const double birth = population.start - age;
  State state{.lives = has_lived ? carried_on(population, provenance.source)
                                 : born_at(birth, stars, population, provenance, document)};
  for (std::size_t i = 0; i < stored.spin.size(); ++i) state.lives[i].spin = stored.spin[i];
  if (!population.has_types() || (!provenance.is_generated && age == 0)) return state.lives;

  state.bound_pairs = rows_of_binaries(stars);
  state.stars = std::move(stars);
  const double mass_at_birth = total_mass(state.stars);
  if (provenance.is_generated) part_binaries(state, population, birth);
  grow_old(state, population, age);
  if (provenance.is_generated && age > 0) {
    slow_down(state.stars, links_of(state, provenance.has_hierarchies),
              std::sqrt(total_mass(state.stars) / mass_at_birth));  // The virial ratio.
  }
  stars = std::move(state.stars);
  return std::move(state.lives);
}

SharedPopulation started_at(double start, stellar::Population population,
                            std::vector<Life>& lives) {
  for (Life& life : lives) life.star = life.star.later_by(start - population.start);
  population.start = start;
  return std::make_shared<const stellar::Population>(std::move(population));
}

}  // namespace kickdrift
