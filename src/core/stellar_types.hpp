#pragma once

#include <array>
#include <cctype>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What a star is. Here and in src/stellar, units are Msun, Rsun, Lsun, Myr and km/s.
namespace kickdrift::stellar {

/// The numbers of Hurley, Pols & Tout (2000).
enum class Type : std::uint8_t {
  low_mass_main_sequence,
  main_sequence,
  hertzsprung_gap,
  red_giant,
  core_helium_burning,
  early_agb,
  pulsing_agb,
  helium_main_sequence,
  helium_hertzsprung_gap,
  helium_giant,
  helium_white_dwarf,
  carbon_white_dwarf,
  oxygen_white_dwarf,
  neutron_star,
  black_hole,
  none
};

inline constexpr auto type_names = std::to_array<std::string_view>(
    {"low_mass_main_sequence", "main_sequence", "hertzsprung_gap", "red_giant",
     "core_helium_burning", "early_agb", "pulsing_agb", "helium_main_sequence",
     "helium_hertzsprung_gap", "helium_giant", "helium_white_dwarf", "carbon_white_dwarf",
     "oxygen_white_dwarf", "neutron_star", "black_hole", "none"});

constexpr std::string_view name_of(Type type) {
  return type_names.at(static_cast<std::size_t>(type));
}

/// From its number, or its name in any letter case.
inline std::optional<Type> type_named(std::string_view written) {
  std::string name;
  for (const unsigned char letter : written) {
    name += std::isalnum(letter) != 0 ? static_cast<char>(std::tolower(letter)) : '_';
  }
  if (name == "white_dwarf" || name == "white_dwarfs") return Type::carbon_white_dwarf;
  for (std::size_t k = 0; k < type_names.size(); ++k) {
    const std::string own(type_names[k]);
    if (name == own || name == own + 's' || name == std::to_string(k)) {
      return static_cast<Type>(k);
    }
  }
  return std::nullopt;
}

constexpr bool is_main_sequence(Type type) { return type <= Type::main_sequence; }
constexpr bool has_hydrogen(Type type) { return type < Type::helium_main_sequence; }
constexpr bool is_remnant(Type type) { return type >= Type::helium_white_dwarf; }
constexpr bool is_white_dwarf(Type type) { return is_remnant(type) && type < Type::neutron_star; }
constexpr bool is_compact(Type type) {
  return type == Type::neutron_star || type == Type::black_hole;
}

/// Whether it has a dense core within an envelope.
constexpr bool is_giant(Type type) {
  return !is_main_sequence(type) && type != Type::helium_main_sequence && !is_remnant(type);
}

/// A star at one time.
struct Appearance {
  Type type = Type::none;
  double mass = 0;
  double core_mass = 0;  ///< Of helium up to the early AGB, and of carbon and oxygen after it.
  double radius = 0;
  double luminosity = 0;
};

/// All that a star's future depends on, in COSMIC's terms.
struct Star {
  Type type = Type::none;
  /// What it has followed so far. On a table, its track and its age say all.
  enum Guide : std::uint8_t { cosmic, table, helium_table } guide = cosmic;
  double mass = 0;
  double track_mass = 0;  ///< With which a single star would have its time scales.
  double core_mass = 0;
  double age = 0;      ///< On those scales. A helium star's or a remnant's starts again.
  float rotation = 0;  ///< In radians a year.

  // Of a neutron star.
  float magnetic_field = 0;  ///< At birth, in gauss.
  float accreted_mass = 0;
  float accreting_time = 0;
};

/// For a star of 0.2.0, whose track started with this type.
constexpr Star::Guide guide_of(Type start) {
  return start == Type::helium_main_sequence ? Star::helium_table : Star::table;
}

}  // namespace kickdrift::stellar
