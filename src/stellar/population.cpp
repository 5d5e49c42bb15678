#include "stellar/population.hpp"

#include <numbers>

#include "core/pairs/black_hole_merger.hpp"
#include "stellar/collisions.hpp"
#include "stellar/kicks.hpp"
#include "stellar/life.hpp"

namespace kickdrift::stellar {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

/// Brown dwarfs and planets keep their mass, have the radius of the lightest star, and are dark.
bool is_substellar(double mass) { return mass < 0.0799; }

EventKey next_key(const Population& population, Life& life, std::uint64_t id) {
  return {population.seed, id, life.draws++};
}

/// In any direction.
Vec3 natal_spin(const Population& population, Life& life, std::uint64_t id) {
  const std::array<double, 4> u = uniform_draws(next_key(population, life, id));
  const double z = 2 * u[0] - 1;
  const double across = std::sqrt(1 - z * z);
  return population.model.settings.black_hole_spin *
         Vec3{across * std::cos(full_turn * u[1]), across * std::sin(full_turn * u[1]), z};
}

void note(const Appearance& now, Life& life) {
  life.type = now.type;
  life.radius = now.radius;
}

}  // namespace

Life Population::born(double mass, Type type, std::uint64_t id, double time) const {
  Life life{.initial_mass = mass};
  if (mass == 0) return life;
  if (!has_types()) type = Type::black_hole;
  if (!is_main_sequence(type)) {
    life.star = given_remnant(type, mass, time);
  } else {
    if (evolves && !is_substellar(mass)) model.check_initial_mass(mass);
    life.star = newborn(model, mass, time);
  }
  if (type == Type::black_hole && model.settings.black_hole_spin > 0) {
    life.spin = natal_spin(*this, life, id);
  }
  note(appearance(model, life.star, time), life);
  return life;
}

Growth Population::grow(Life& life, std::uint64_t id, double time) const {
  const Advanced advanced = advance(model, life.star, time);
  life.star = advanced.star;
  note(advanced.now, life);
  Growth growth{advanced.now.mass, advanced.supernova};
  if (!advanced.supernova) return growth;
  growth.kick = natal_kick(model.settings, advanced.supernova->remnant, next_key(*this, life, id));
  if (life.type == Type::black_hole) life.spin = natal_spin(*this, life, id);
  return growth;
}

Life Population::product_of(const Life& one, const Life& other, const Star& product,
                            double time) const {
  Life life{
      .star = product, .initial_mass = one.initial_mass + other.initial_mass, .draws = one.draws};
  note(on_track(model, product, time), life);
  for (const Life* part : {&one, &other}) {
    if (part->type != Type::black_hole) continue;
    // A black hole keeps its angular momentum, whatever it swallows.
    life.spin += std::pow(part->star.track_mass / product.track_mass, 2) * part->spin;
  }
  return life;
}

Merger Population::merge(const Life& one, const Life& other, std::uint64_t id, Vec3 axis,
                         double time) const {
  if (!evolves) time = start;
  Merger merger{product_of(one, other, collide(model, one.star, other.star, time), time)};
  Life& life = merger.life;
  if (is_compact(one.type) && is_compact(other.type) && life.type == Type::black_hole) {
    const std::array<double, 4> u = uniform_draws(next_key(*this, life, id));
    const MergerRemnant remnant =
        merge_black_holes({one.star.track_mass, one.spin}, {other.star.track_mass, other.spin},
                          {axis, full_turn * u[0], full_turn * u[1]});
    life.star.track_mass = remnant.hole.mass;
    life.spin = remnant.hole.spin;
    merger.recoil = remnant.recoil;
  }
  const Appearance now = on_track(model, life.star, time);
  note(now, life);
  merger.mass = now.mass;
  return merger;
}

StellarColumns Population::columns(std::span<const Life> lives, double time) const {
  StellarColumns columns{.metallicity = model.settings.metallicity, .tracks_hash = tracks_hash};
  const double standstill = evolves ? 0 : time - start;
  for (const Life& life : lives) {
    columns.spin.push_back(life.spin);
    if (!has_types()) continue;
    Appearance now = appearance(model, life.star, evolves ? time : start);
    if (is_substellar(life.initial_mass)) now.luminosity = 0;
    columns.type.push_back(static_cast<std::uint8_t>(now.type));
    columns.radius.push_back(now.radius);
    columns.luminosity.push_back(now.luminosity);
    columns.temperature.push_back(temperature(now));
    columns.initial_mass.push_back(life.initial_mass);
    columns.stars.push_back(life.star.later_by(standstill));
    columns.draws.push_back(life.draws);
  }
  return columns;
}

}  // namespace kickdrift::stellar
