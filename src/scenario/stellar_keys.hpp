#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "core/life.hpp"
#include "scenario/document.hpp"
#include "stellar/model.hpp"

namespace kickdrift {

/// [stellar_evolution], [collisions] and gravity.relativity.
struct StellarSettings {
  bool evolves = false;
  ClosePhysics close_physics;
  stellar::Settings model;
  double age = 0;  ///< In Myr, at the start.
  std::optional<std::filesystem::path> tracks;
  std::optional<std::uint64_t> seed;

  bool any() const { return evolves || close_physics.any(); }
};

/// Adds nothing to a document that asks for none of these.
StellarSettings read_stellar_settings(Document& document, RunUnits units, bool is_collisional);

/// In Msun, with COSMIC's default flags. `age` is in Myr.
double usual_turn_off_mass(double metallicity, double age);

/// The remnant that a name such as "Black holes" or "central-black-hole" stands for.
std::optional<stellar::Type> remnant_named(std::string_view name);

/// `cluster.stellar_type`: none, one for all the stars, or one for each.
std::vector<stellar::Type> read_stellar_types(Document& document);

}  // namespace kickdrift
