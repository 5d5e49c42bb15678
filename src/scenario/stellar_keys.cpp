#include "scenario/stellar_keys.hpp"

#include <fmt/core.h>

#include "scenario/cosmic_keys.hpp"
#include "scenario/text.hpp"
#include "stellar/star.hpp"

namespace kickdrift {
namespace {

void read_evolution(Section evolution, StellarSettings& settings) {
  stellar::Settings& model = settings.model;
  model.metallicity = evolution.fallback("metallicity", {model.metallicity}).number("metallicity");
  settings.age = read_size(evolution, "age", 0, measures::time);
  if (settings.age > 1e6) evolution.refuse("age", "must be at most 1000 Gyr");
  model.flags = read_cosmic_flags(evolution, model.metallicity);
  if (evolution.has("tracks")) settings.tracks = evolution.path("tracks");
  if (evolution.has("seed")) settings.seed = evolution.integer("seed", 0, INT64_MAX);
}

void require_physical(const Section& section, std::string_view name) {
  if (section.units().physical) return;
  section.refuse(name,
                 "a unit-free run has no sizes, ages or speed of light; give the cluster a "
                 "half_mass_radius, or cluster.units = \"Msun,pc,km/s\"");
}

/// Of what only `nested` can do.
bool close_switch(Section& section, std::string_view name, bool is_usual, bool is_collisional) {
  if (is_usual) section.fallback(name, {true});
  if (!section.has(name) || !section.flag(name)) return false;
  require_physical(section, name);
  if (!is_collisional) {
    section.refuse(name,
                   "only run.integrator = \"nested\", with no softening, follows close pairs");
  }
  return true;
}

std::optional<stellar::Type> type_of(const Value& value) {
  if (const auto* number = value.as<std::int64_t>())
    return stellar::type_named(std::to_string(*number));
  const auto* name = value.as<std::string>();
  return name == nullptr ? std::nullopt : stellar::type_named(*name);
}

}  // namespace

StellarSettings read_stellar_settings(Document& document, RunUnits units, bool is_collisional) {
  const Section evolution(document, "stellar_evolution", units);
  Section collisions(document, "collisions", units);
  Section gravity(document, "gravity", units);

  StellarSettings settings{.evolves = evolution.exists()};
  if (settings.evolves) {
    require_physical(evolution, "");
    read_evolution(evolution, settings);
  }
  const bool is_usual = settings.evolves && is_collisional;
  settings.close_physics = {
      close_switch(collisions, "enabled", is_usual || collisions.exists(), is_collisional),
      close_switch(gravity, "relativity", is_usual, is_collisional)};
  if (collisions.has("swallowed_fraction")) {
    settings.model.swallowed_fraction = collisions.number_between("swallowed_fraction", 0, 1);
  }
  if (collisions.has("mass_loss_fraction")) {
    settings.model.mass_loss_fraction = collisions.number_between("mass_loss_fraction", 0, 0.9);
  }
  // A method that has no binaries can still start from aged ones.
  settings.model.flags.set("grflag",
                           {settings.close_physics.relativity || !is_collisional ? 1.0 : 0.0});
  if (!settings.evolves && !settings.close_physics.collisions &&
      document.has("cluster.stellar_type")) {
    document.refuse("cluster.stellar_type", "it needs [stellar_evolution] or [collisions]");
  }
  return settings;
}

double usual_turn_off_mass(double metallicity, double age) {
  return stellar::turn_off_mass(stellar::Model({.metallicity = metallicity}, nullptr), age);
}

std::optional<stellar::Type> remnant_named(std::string_view name) {
  std::string words = '_' + text::folded(name) + '_';
  std::ranges::replace_if(
      words, [](unsigned char letter) { return std::isalpha(letter) == 0; }, '_');
  using stellar::Type;
  constexpr auto names = std::to_array<std::pair<std::string_view, Type>>(
      {{"black_hole", Type::black_hole},
       {"blackhole", Type::black_hole},
       {"bh", Type::black_hole},
       {"imbh", Type::black_hole},
       {"smbh", Type::black_hole},
       {"neutron_star", Type::neutron_star},
       {"helium_white_dwarf", Type::helium_white_dwarf},
       {"oxygen_white_dwarf", Type::oxygen_white_dwarf},
       {"white_dwarf", Type::carbon_white_dwarf}});
  // The last words say what they are: "black-hole-progenitors" are stars.
  words.erase(words.find_last_not_of('_') + 1);
  if (words.ends_with('s')) words.pop_back();
  for (const auto& [ending, type] : names) {
    if (words.ends_with('_' + std::string(ending))) return type;
  }
  return std::nullopt;
}

std::vector<stellar::Type> read_stellar_types(Document& document) {
  const Section cluster(document, "cluster");
  if (!cluster.has("stellar_type")) return {};
  const Value& given = cluster.value("stellar_type");
  const auto* list = given.as<Value::List>();
  std::vector<stellar::Type> types;
  for (const Value& each : list != nullptr ? std::span(*list) : std::span(&given, 1)) {
    const std::optional<stellar::Type> type = type_of(each);
    if (!type) {
      cluster.refuse("stellar_type",
                     fmt::format("{} is no type, such as main_sequence, red_giant, white_dwarf or "
                                 "black_hole, nor one of the numbers 0 to 15",
                                 text::excerpt(each.text())));
    }
    types.push_back(*type);
  }
  if (types.empty()) cluster.refuse("stellar_type", "must name a type");
  return types;
}

}  // namespace kickdrift
