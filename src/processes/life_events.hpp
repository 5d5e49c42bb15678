// The rows of the log that tell of the stars' lives.
#pragma once

#include "core/constants.hpp"
#include "dynamics/process.hpp"

namespace kickdrift {

inline Elements in_pc(Elements orbit) {
  return {orbit.semi_major_axis * constants::solar_radius_in_pc, orbit.eccentricity};
}

inline Elements in_rsun(Elements orbit) {
  return {orbit.semi_major_axis / constants::solar_radius_in_pc, orbit.eccentricity};
}

/// `rows` are those of the sides of a leg that started at `since`.
Event interaction_event(const Moment& now, std::array<std::uint32_t, 2> rows,
                        const stellar::Mark& mark, double since);

/// The rows of the sides of the pair that `row` is in, if mass flows between them.
std::optional<std::array<std::uint32_t, 2>> overflowing_pair(std::span<const Life> lives,
                                                             std::uint32_t row);

/// The end of a transfer that is cut short at the time up to which its pair has lived.
Event transfer_end_event(const Moment& now, std::array<std::uint32_t, 2> rows);

/// Those of the transfers that end because the stars of `rows` are taken away, or collide.
Events transfers_ended_by(const Moment& now, std::span<const std::uint32_t> rows);

/// `rows` are the star's and its companion's, or the star's twice.
Event supernova_event(const Moment& now, RowPair rows, const stellar::Mark& mark, double time,
                      Vec3 kick, Vec3 spin);

Event engulfment_event(const Moment& now, const Orbit& orbit, const Life& host, double time);

}  // namespace kickdrift
