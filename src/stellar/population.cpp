#include "stellar/population.hpp"

#include <numbers>

#include "core/pairs/black_hole_merger.hpp"
#include "stellar/collisions.hpp"
#include "stellar/legs.hpp"

namespace kickdrift::stellar {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;
constexpr double days_in_year = 365.25;

/// In Myr. A leg that is to reach no farther than its origin is one that has not been worked out.
constexpr double shortest_leg = 1e-9;

/// The bits of one draw in one star's life. No generator's state is kept, so a rollback, a resumed
/// run and every process of MPI draw the same. The mixing is SplitMix64's.
std::uint64_t bits_of(std::uint64_t seed, std::uint64_t id, std::uint64_t draw) {
  std::uint64_t bits = 0;
  for (const std::uint64_t word : {seed, id, draw}) {
    bits = (bits ^ word) + 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
    bits ^= bits >> 31U;
  }
  return bits;
}

std::uint32_t cosmic_seed(std::uint64_t bits) { return 1 + bits % 2'000'000'000; }

double uniform(const Population& population, Life& life, std::uint64_t id) {
  return static_cast<double>(bits_of(population.seed, id, life.draws++) >> 11U) * 0x1p-53;
}

Vec3 any_direction(const Population& population, Life& life, std::uint64_t id) {
  const double z = 2 * uniform(population, life, id) - 1;
  const double angle = full_turn * uniform(population, life, id);
  const double across = std::sqrt(1 - z * z);
  return {across * std::cos(angle), across * std::sin(angle), z};
}

/// As COSMIC's own Python package shortens the steps.
double pace_of(double initial_mass) {
  return initial_mass < 40 ? 1 : initial_mass < 70 ? 0.3 : 0.1;
}

Terms terms_of(const Population& population, const Life& life, std::uint64_t id, double until) {
  return {.until = std::max(until - life.time, shortest_leg),
          .pace = pace_of(life.initial_mass),
          .seed = cosmic_seed(bits_of(population.seed, id, ~life.draws))};
}

void set_out(Life& life, std::shared_ptr<const Leg> leg, std::uint8_t side) {
  life.leg = std::move(leg);
  life.since = life.time;
  life.marks_passed = 0;
  life.side = side;
}

/// A planet or a brown dwarf adds its mass to whatever it hits.
Wreck with_substellar(const Population& population, const Member& one, const Member& other) {
  const Model& model = population.model;
  const double mass = one.mass + other.mass;
  if (!one.life.leg && !other.life.leg) {
    return {{is_substellar(mass) ? Star{Type::low_mass_main_sequence, Star::cosmic, mass}
                                 : off_track(model, newborn(model, mass))}};
  }
  const Star star = off_track(model, (one.life.leg ? one : other).life.now().star);
  const double share = star.type == Type::black_hole     ? model.settings.swallowed_fraction
                       : star.type == Type::neutron_star ? 0
                                                         : 1;
  return {{with_mass(model, star, star.mass + share * (one.life.leg ? other : one).mass)}};
}

}  // namespace

Life Population::born(double mass, Type type, std::uint64_t id, double time) const {
  Life life{.time = time, .initial_mass = mass};
  if (mass == 0) return life;
  if (!has_types()) type = Type::black_hole;
  if (is_main_sequence(type) && is_substellar(mass)) {
    become(life, {Type::low_mass_main_sequence, Star::cosmic, mass});
    return life;
  }
  // Stars that do not evolve need only a radius, which there is for any mass.
  become(life, is_main_sequence(type) && !evolves ? newborn(model, mass)
                                                  : star_of_type(model, type, mass));
  if (const double spin = model.settings.flags["bhspinmag"]; type == Type::black_hole && spin > 0) {
    life.spin = spin * any_direction(*this, life, id);
  }
  return life;
}

void Population::become(Life& life, const Star& star) const {
  life.type = star.type;
  if (star.track_mass == 0) {
    life.radius = substellar_radius(star.mass);
    return set_out(life, nullptr, 0);
  }
  life.radius = appearance(model, star).radius;
  set_out(life, std::make_shared<const Leg>(Leg::at_origin({{star}})), 0);
}

void Population::plan(Life& life, std::uint64_t id, double until) const {
  const Origin origin{{life.now().star}, terms_of(*this, life, id, until)};
  set_out(life, std::make_shared<const Leg>(work_out(model, origin)), 0);
}

void Population::plan(Life& one, Life& other, std::uint64_t id, Elements orbit,
                      double until) const {
  Origin origin{{off_track(model, one.now().star), off_track(model, other.now().star)},
                terms_of(*this, one, id, until)};
  origin.terms.orbit = orbit;
  origin.terms.pace = pace_of(std::max(one.initial_mass, other.initial_mass));
  set_out(one, std::make_shared<const Leg>(work_out(model, origin)), 0);
  set_out(other, one.leg, 1);
}

void Population::extend(Life& life, double until) const {
  Origin origin = life.leg->origin();
  origin.terms.until = until - life.since;
  life.leg = std::make_shared<const Leg>(work_out(model, origin));
}

Life Population::carried_on(const StellarColumns& stored, std::size_t row, const Transfer* transfer,
                            double mass) const {
  Life life{.time = start, .initial_mass = stored.initial_mass[row], .draws = stored.draws[row]};
  Star star = stored.stars[row];
  const bool is_tracked = star.guide != Star::cosmic;
  star.mass = mass;
  become(life, is_tracked ? adopted(model, star) : star);
  if (transfer == nullptr || !evolves) return life;

  // With other flags than it had, the transfer would not have come to this.
  const auto leg = std::make_shared<const Leg>(work_out(model, transfer->origin));
  if (std::abs(leg->at(transfer->elapsed, transfer->side).star.mass / mass - 1) > 1e-6) return life;
  set_out(life, leg, transfer->side);
  life.since -= transfer->elapsed;
  life.radius = life.now().radius;
  life.marks_passed = std::ranges::count_if(
      leg->marks, [&](const Mark& mark) { return mark.time <= transfer->elapsed; });
  return life;
}

void Population::revive(std::span<Life> lives, std::span<const double> masses) const {
  for (std::size_t row = 0; row < lives.size(); ++row) {
    Life& life = lives[row];
    if (!life.leg) continue;
    Origin origin = life.leg->origin();
    if (origin.terms.until > 0) {
      life.leg = std::make_shared<const Leg>(work_out(model, origin));
    } else if (origin.stars.front().mass == 0) {  // As 0.2.0 stored it.
      Star& star = origin.stars.front();
      if (!evolves) life.time = start;
      star.mass = masses[row];
      star.age = std::max(life.time - life.since, 0.0);
      become(life, adopted(model, star));
    }
  }
}

Vec3 Population::explode(Life& life, std::uint64_t id, const Mark& supernova, Vec3 axis) const {
  const Aftermath& remnant = supernova.after.at(supernova.side);
  if (remnant.type == Type::none) return {};
  cosmic::Setting setting = model.setting();
  setting.seed = cosmic_seed(bits_of(seed, id, life.draws++));
  const Vec3 kick = cosmic::natal_kick(setting, supernova.before.at(supernova.side).mass, remnant,
                                       supernova.collapse);
  if (remnant.type == Type::black_hole) {
    life.spin = std::clamp(supernova.collapse.spin, 0.0, 1.0) * any_direction(*this, life, id);
  }
  const Vec3 any = any_direction(*this, life, id);
  const bool has_pole = axis != Vec3{} && model.settings.flags["polar_kick_angle"] < 90;
  if (!has_pole) return norm(kick) * any;
  const Vec3 across = cross(axis, any);
  return kick.z / norm(axis) * axis + std::hypot(kick.x, kick.y) / norm(across) * across;
}

Merger Population::merge(const Member& one, const Member& other, Elements orbit, Vec3 axis,
                         bool must_merge) const {
  Life& life = one.life;
  Terms terms = terms_of(*this, life, one.id, life.time);
  terms.orbit = orbit;
  Wreck wreck = life.leg && other.life.leg
                    ? collide(model, {life.now().star, other.life.now().star}, terms, must_merge)
                    : with_substellar(*this, one, other);
  auto& [product, survivor] = wreck.stars;
  Merger merger{.orbit = wreck.orbit, .supernova = wreck.supernova};
  if (survivor.type == Type::none) {
    life.initial_mass += other.life.initial_mass;
    if (is_compact(life.type) && is_compact(other.life.type) && product.type == Type::black_hole) {
      const Vec3 pole = axis == Vec3{} ? any_direction(*this, life, one.id) : axis;
      const MergerGeometry geometry{pole, full_turn * uniform(*this, life, one.id),
                                    full_turn * uniform(*this, life, one.id)};
      const MergerRemnant remnant =
          merge_black_holes({one.mass, life.spin}, {other.mass, other.life.spin}, geometry);
      product = with_mass(model, product, remnant.hole.mass);
      life.spin = remnant.hole.spin;
      merger.kicks[0] = remnant.recoil;
    } else if (product.type == Type::black_hole) {
      // A black hole keeps its angular momentum, whatever it swallows.
      life.spin = std::pow(one.mass / product.mass, 2) * life.spin +
                  std::pow(other.mass / product.mass, 2) * other.life.spin;
    }
  }
  if (wreck.supernova) {
    const std::size_t side = survivor.type == Type::none ? 0 : wreck.supernova->side;
    const Member& its = side == 0 ? one : other;
    merger.kicks.at(side) = explode(its.life, its.id, *wreck.supernova, axis);
  }
  become(life, product);
  become(other.life, survivor);
  merger.masses = {product.mass, survivor.mass};
  return merger;
}

StellarColumns Population::columns(std::span<const Life> lives, std::span<const std::uint64_t> ids,
                                   double time) const {
  StellarColumns columns{.metallicity = model.settings.metallicity,
                         .age = age_at(time),
                         .first_age = age,
                         .tracks_hash = model.tracks_hash};
  if (evolves) columns.turn_off_mass = turn_off_mass(model, columns.age);
  for (std::size_t row = 0; row < lives.size(); ++row) {
    const Life& life = lives[row];
    columns.spin.push_back(life.spin);
    if (!has_types()) continue;
    const Knot knot = life.leg ? life.now() : Knot{.star = {life.type}};
    Appearance now = life.leg ? appearance(model, knot.star) : Appearance{.radius = life.radius};
    if (life.type == Type::black_hole) now.luminosity = 0;
    if (life.overflows()) {
      now.radius = knot.radius;
      columns.transfers.push_back(
          {ids[row], life.side, life.time - life.since, life.leg->origin()});
    }
    columns.type.push_back(static_cast<std::uint8_t>(life.type));
    columns.radius.push_back(now.radius);
    columns.luminosity.push_back(now.luminosity);
    columns.temperature.push_back(temperature(now));
    columns.initial_mass.push_back(life.initial_mass);
    columns.core_mass.push_back(now.core_mass);
    const bool turns = knot.star.rotation > 1e-9 && life.type != Type::black_hole;
    columns.rotation_period.push_back(turns ? full_turn * days_in_year / knot.star.rotation
                                            : HUGE_VAL);
    columns.transfer_rate.push_back(knot.transfer_rate);
    columns.stars.push_back(knot.star);
    columns.draws.push_back(life.draws);
  }
  return columns;
}

}  // namespace kickdrift::stellar
