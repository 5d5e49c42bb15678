#include "run/ageing.hpp"

#include <numeric>

#include "analysis/energy.hpp"
#include "analysis/radii.hpp"
#include "core/constants.hpp"
#include "core/parallel.hpp"
#include "orbits/forest.hpp"

namespace kickdrift {
namespace {

using Rows = std::vector<std::uint32_t>;

/// In pc. The parts of a system that breaks up are left so far apart, and just unbound.
constexpr double parting_distance = 0.1;

State subset(const State& state, std::span<const std::uint32_t> rows) {
  State part;
  const Particles& stars = state.stars;
  for (const std::uint32_t row : rows) {
    part.stars.add(stars.mass[row], stars.position[row], stars.velocity[row]);
    part.stars.ids.back() = stars.ids[row];
    part.stars.position_low.resize(part.stars.size());
    if (!stars.position_low.empty()) part.stars.position_low.back() = stars.position_low[row];
    part.lives.push_back(state.lives[row]);
  }
  return part;
}

Forest bound_parts(const Particles& stars) {
  Forest bodies;
  for (std::uint32_t row = 0; row < stars.size(); ++row) {
    bodies.push_back(orbits::star_at(stars, row, constants::gravity));
  }
  orbits::nest(bodies, [](const Orbit& orbit) { return orbit.kepler.energy() < 0; });
  return bodies;
}

/// A star, or stars that are bound to each other.
struct System {
  State state;
  Vec3 recoil;  ///< The velocity that it would have gained.
};

/// Takes back what the stars have gained in motion since their centre was at `home`, and parts
/// those that are no longer bound.
std::vector<System> brought_home(System system, const PhasePoint& home) {
  Particles& stars = system.state.stars;
  const double gm = constants::gravity * total_mass(stars);
  if (gm == 0) return {std::move(system)};
  const PhasePoint centre = centre_of_mass(stars);
  Forest bodies = bound_parts(stars);
  std::vector<System> parts;
  for (Body& body : bodies) {
    Vec3 recoil = system.recoil + (centre.velocity - home.velocity);
    PhasePoint offset;
    if (const double rest = 1 - body.centre.gm / gm; bodies.size() > 1 && rest > 0) {
      const Vec3 flight = body.centre.velocity - centre.velocity;
      const KeplerOrbit away{gm, (body.centre.position - centre.position) / rest, flight / rest};
      const Vec3 direction = rest / norm(flight) * flight;
      recoil += std::sqrt(std::max(2 * away.energy(), 0.0)) * direction;
      offset = {parting_distance * direction,
                1.1 * std::sqrt(2 * gm / parting_distance) * direction};
    }
    body.centre = {
        body.centre.gm, home.position + offset.position, {}, home.velocity + offset.velocity};
    orbits::unfold(body, stars);
    const orbits::Rows rows = orbits::rows_of(body);
    parts.push_back({subset(system.state, {rows.data(), rows.size()}), recoil});
  }
  return parts;
}

/// Adds what becomes of a system to `aged`. A pair goes in steps, as in a run, since it is only
/// while its stars are large that they feel each other.
void age_system(System system, const stellar::Population& population, std::vector<System>& aged) {
  const double birth = population.start - population.age;
  for (State& state = system.state;;) {
    const double time = std::ranges::min(state.lives, {}, &Life::time).time;
    if (time == population.start || total_mass(state.stars) == 0) break;
    const double reached = std::ranges::max(state.lives, {}, &Life::time).time;
    const double next = state.stars.size() == 1 ? HUGE_VAL
                        : reached > time        ? reached
                                                : birth + std::max(1.5 * (time - birth), 3.0);
    state.bound_pairs.clear();
    for (std::uint32_t j = 1; j < state.stars.size(); ++j) {
      for (std::uint32_t i = 0; i < j; ++i) state.bound_pairs.push_back({i, j});
    }
    const PhasePoint home = centre_of_mass(state.stars);
    const Changes changes = ageing(population, state, std::min(next, population.start));
    apply(changes, constants::gravity, state);
    if (changes.edits.empty()) continue;
    std::vector<System> parts = brought_home(std::move(system), home);
    system = std::move(parts.back());
    parts.pop_back();
    for (System& part : parts) age_system(std::move(part), population, aged);
  }
  for (Life& life : system.state.lives) {
    life.time = population.start;
    // Its past would only take up room.
    if (life.leg && !life.overflows()) population.become(life, life.now().star);
  }
  aged.push_back(std::move(system));
}

/// The rows of each system, in the order of their first.
std::vector<Rows> systems_of(const State& state) {
  DisjointSets sets;
  sets.reset(state.stars.size());
  for (const auto [first, second] : state.bound_pairs) sets.join(first, second);
  std::vector<Rows> systems(state.stars.size());
  for (std::uint32_t row = 0; row < systems.size(); ++row) systems[sets.find(row)].push_back(row);
  std::erase_if(systems, [](const Rows& rows) { return rows.empty(); });
  return systems;
}

/// One cluster's systems, as points.
class Outline {
 public:
  /// `leaders` has, for each star, the row of one that stands for its system.
  Outline(const Particles& stars, std::span<const std::uint32_t> leaders,
          std::span<const std::uint32_t> rows)
      : rows_(rows.begin(), rows.end()), point_of_(stars.size()) {
    for (const std::uint32_t row : rows) {
      if (leaders[row] != row) continue;
      point_of_[row] = points_.size();
      points_.add(0, stars.position[row], stars.velocity[row]);
    }
    for (const std::uint32_t row : rows) {
      const std::uint32_t k = point_of_[row] = point_of_[leaders[row]];
      if (stars.mass[row] == 0) continue;
      const double share = stars.mass[row] / (points_.mass[k] += stars.mass[row]);
      points_.position[k] += share * (stars.position[row] - points_.position[k]);
      points_.velocity[k] += share * (stars.velocity[row] - points_.velocity[k]);
    }
    if (count_massive(points_) < 2) return;
    centre_ = centre_of_mass(points_);
    radius_ = MassProfile(points_.position, points_.mass, centre_.position).lagrangian_radius(0.5);
    const std::vector<double> potential = estimate_potentials(points_);
    for (std::size_t k = 0; k < points_.size(); ++k) {
      binding_ -= constants::gravity * points_.mass[k] * potential[k] / 2;
      kinetic_ += points_.mass[k] * norm_squared(points_.velocity[k] - centre_.velocity) / 2;
    }
    mass_ = total_mass(points_);
  }

  /// The root of its mean square over the mass. With no cluster to leave, it is infinite.
  double escape_speed() const { return mass_ > 0 ? std::sqrt(4 * binding_ / mass_) : HUGE_VAL; }

  /// Only its measures.
  Outline bare() && {
    points_ = {};
    rows_ = point_of_ = Rows();
    return std::move(*this);
  }

  /// Moves the systems so that they have the size, the virial ratio and the centre of `wanted`.
  void restore(const Outline& wanted, Particles& stars) const {
    if (!(radius_ > 0 && wanted.radius_ > 0)) return;
    const double stretch = wanted.radius_ / radius_;
    const double kinetic = wanted.kinetic_ / wanted.binding_ * binding_ / stretch;
    const double haste = kinetic_ > 0 ? std::sqrt(kinetic / kinetic_) : 1;
    for (const std::uint32_t row : rows_) {
      const std::uint32_t k = point_of_[row];
      const Vec3 place = points_.position[k] - centre_.position;
      const Vec3 motion = points_.velocity[k] - centre_.velocity;
      Point star = orbits::star_at(stars, row, 1).centre;
      star.move((stretch - 1) * place + (wanted.centre_.position - centre_.position));
      stars.position[row] = star.position;
      if (!stars.position_low.empty()) stars.position_low[row] = star.position_low;
      stars.velocity[row] += (haste - 1) * motion + (wanted.centre_.velocity - centre_.velocity);
    }
  }

 private:
  Rows rows_;
  Rows point_of_;
  Particles points_;
  PhasePoint centre_;
  double mass_ = 0;
  double radius_ = 0;
  double kinetic_ = 0;
  double binding_ = 0;
};

/// What has become of the stars, by row.
struct Fates {
  Rows leaders;
  std::vector<float> recoils;
  std::vector<std::uint8_t> is_left;
};

void age_in_place(const Rows& rows, const stellar::Population& population, State& state,
                  Fates& fates) {
  std::vector<System> aged;
  age_system({subset(state, rows)}, population, aged);
  Particles& stars = state.stars;
  const auto row_of = [&](std::uint64_t id) {
    return *std::ranges::find(rows, id, [&](std::uint32_t row) { return stars.ids[row]; });
  };
  for (const auto& [part, recoil] : aged) {
    for (std::size_t k = 0; k < part.stars.size(); ++k) {
      const std::uint32_t row = row_of(part.stars.ids[k]);
      fates.leaders[row] = row_of(part.stars.ids.front());
      fates.recoils[row] = norm(recoil);
      fates.is_left[row] = part.stars.mass[k] > 0 || stars.mass[row] == 0;
      stars.mass[row] = part.stars.mass[k];
      stars.position[row] = part.stars.position[k];
      if (!stars.position_low.empty()) stars.position_low[row] = part.stars.position_low[k];
      stars.velocity[row] = part.stars.velocity[k];
      state.lives[row] = part.lives[k];
    }
  }
}

}  // namespace

void grow_old(State& state, const stellar::Population& population,
              std::span<const std::size_t> cluster_sizes,
              const std::function<void(double)>& progress) {
  Particles& stars = state.stars;
  const std::size_t count = stars.size();
  Fates fates{Rows(count), std::vector<float>(count), std::vector<std::uint8_t>(count)};
  std::vector<Rows> systems = systems_of(state);
  for (const Rows& rows : systems) {
    for (const std::uint32_t row : rows) fates.leaders[row] = rows.front();
  }
  std::vector<Rows> clusters;
  std::vector<Outline> at_birth;
  for (std::uint32_t first = 0; const std::size_t size : cluster_sizes) {
    Rows& rows = clusters.emplace_back(size);
    std::iota(rows.begin(), rows.end(), std::exchange(first, first + size));
    for (const std::uint32_t row : rows) {  // Neighbours of two clusters may be bound by chance.
      if (fates.leaders[row] < rows.front()) fates.leaders[row] = row;
    }
    at_birth.push_back(Outline(stars, fates.leaders, rows).bare());
  }

  // The heavy stars cost most and may all come first, so each round takes some from everywhere.
  const std::size_t rounds = 1 + systems.size() / 256;
  for (std::size_t round = 0; round < rounds; ++round) {
    for_each_index((systems.size() - round + rounds - 1) / rounds, /*grain=*/16,
                   [&](std::size_t k) {
                     age_in_place(systems[round + k * rounds], population, state, fates);
                   });
    if (progress) progress(static_cast<double>(round) / rounds);
  }
  systems = {};

  for (std::size_t k = 0; k < clusters.size(); ++k) {
    Rows& rows = clusters[k];
    for (const std::uint32_t row : rows) {
      fates.is_left[row] &= fates.recoils[row] < at_birth[k].escape_speed();
      if (fates.leaders[row] < rows.front() || fates.leaders[row] > rows.back())
        fates.leaders[row] = row;
    }
    std::erase_if(rows, [&](std::uint32_t row) { return fates.is_left[row] == 0; });
    Outline(stars, fates.leaders, rows).restore(at_birth[k], stars);
  }
  Changes changes;
  for (std::uint32_t row = 0; row < count; ++row) {
    if (fates.is_left[row] == 0) changes.removed.push_back(row);
  }
  if (changes.removed.size() == count) {
    throw InputError("stellar_evolution.age: no star is left at that age");
  }
  apply(changes, constants::gravity, state);
}

}  // namespace kickdrift
