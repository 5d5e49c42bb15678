#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "core/stellar_types.hpp"

namespace kickdrift {

/// Checkpoints store these numbers, so new kinds go at the end.
enum class EventKind {
  removal,
  ejection,
  binary_formed,
  exchange,
  binary_broken,
  supernova,
  collision,
  disruption,
  mass_transfer,
  common_envelope,
  gw_merger,
  addition,
  move,
  kick,
  mass_change,
  steering,
  planet_lost,
  planet_captured,
  mass_transfer_end,
  engulfment
};

constexpr std::string_view name_of(EventKind kind) {
  constexpr auto names = std::to_array<std::string_view>({"removal",
                                                          "ejection",
                                                          "binary_formed",
                                                          "exchange",
                                                          "binary_broken",
                                                          "supernova",
                                                          "collision",
                                                          "disruption",
                                                          "mass_transfer",
                                                          "common_envelope",
                                                          "gw_merger",
                                                          "addition",
                                                          "move",
                                                          "kick",
                                                          "mass_change",
                                                          "steering",
                                                          "planet_lost",
                                                          "planet_captured",
                                                          "mass_transfer_end",
                                                          "engulfment"});
  return names.at(static_cast<std::size_t>(kind));
}

/// What has thrown a star out, or changed a binary. Checkpoints store these numbers.
enum class Cause { none, encounter, supernova, recoil };

constexpr std::string_view name_of(Cause cause) {
  constexpr auto names = std::to_array<std::string_view>({"", "encounter", "supernova", "recoil"});
  return names.at(static_cast<std::size_t>(cause));
}

inline constexpr double not_defined = std::numeric_limits<double>::quiet_NaN();

/// A star that takes part in an event.
struct Participant {
  std::uint64_t id = 0;
  double mass = 0;
  std::optional<stellar::Type> type;
};

/// What an event leaves of a star.
struct Aftermath {
  stellar::Type type = stellar::Type::none;
  double mass = 0;
};

/// The size and the shape of a binary's orbit.
struct Elements {
  double semi_major_axis = not_defined;
  double eccentricity = not_defined;
};

/// One row of events.csv, in the run's units. docs/events.md says what each kind fills in.
struct Event {
  /// When it was logged, on the user's clock. Not defined if it is only to explain an output.
  double time = 0;
  EventKind kind = EventKind::removal;
  Participant star;
  std::optional<Participant> other;
  std::optional<Participant> third;
  double distance = not_defined;  ///< From the cluster's centre.
  double speed = not_defined;     ///< Relative to the cluster's centre.
  Elements before;
  Elements after;
  double encounter_time = not_defined;  ///< When it happened, if that was earlier.
  std::optional<Aftermath> star_after;
  std::optional<Aftermath> other_after;
  double spin = not_defined;  ///< Of a new black hole.
  double kick = not_defined;
  Cause cause = Cause::none;
  std::optional<bool> is_member;
  double merger_time = not_defined;  ///< Of two remnants that are removed, on the user's clock.

  double true_time() const { return std::isnan(encounter_time) ? time : encounter_time; }
};

using Events = std::vector<Event>;

}  // namespace kickdrift
