#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

// A table of stellar tracks, as docs/stellar-evolution.md describes it. Units are Msun, Rsun, Lsun
// and Myr.
namespace kickdrift {

/// Phase k is the time that a star spends as Hurley's type k + 1.
inline constexpr std::size_t track_phases = 9;

/// How a track ends. Files store these numbers.
enum class Fate : std::uint8_t {
  helium_white_dwarf,
  carbon_white_dwarf,
  oxygen_white_dwarf,
  electron_capture,
  collapse
};

struct TrackPoint {
  double elapsed = 0;    ///< The part of the phase that has gone.
  double mass = 0;       ///< Over the initial mass,
  double core_mass = 0;  ///< as is this.
  double log_radius = 0;
  double log_luminosity = 0;
};

struct TabulatedTrack {
  double initial_mass = 0;
  std::array<double, track_phases> durations{};
  Fate fate = Fate::helium_white_dwarf;
  double helium_core = 0;  ///< Before a collapse, as is the next.
  double carbon_core = 0;
  std::vector<TrackPoint> points;
};

/// Tracks with their points aligned by phase, so that neighbours can be blended.
struct TrackGrid {
  std::vector<double> metallicities;
  /// Phase k has the points from `first_point[k]` up to `first_point[k + 1]`.
  std::array<std::size_t, track_phases + 1> first_point{};
  /// A row of rising masses for each metallicity. All are equally long.
  std::vector<std::vector<TabulatedTrack>> rows;
};

struct TrackTable {
  std::string name;  ///< For messages.
  std::string hash;  ///< The CRC-32 of the file, as "crc32:" and eight hexadecimal digits.
  TrackGrid grid;
};

}  // namespace kickdrift
