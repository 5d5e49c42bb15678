#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <string_view>

#include "core/team.hpp"
#include "kickdrift/error.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

/// Throws MachineError in every process unless all of them hold the same stars, bit for bit.
/// Otherwise they would go on to add sums that do not belong together.
inline void require_same_stars(Team& team, const Particles& stars) {
  if (team.share().count == 1) return;
  const auto hash_of = [](const auto& column) {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(column.data()), std::span(column).size_bytes()});
  };
  const std::array hashes{hash_of(stars.mass), hash_of(stars.position), hash_of(stars.velocity)};
  const auto own = std::as_bytes(std::span(hashes));
  std::vector<std::byte> all(own.begin(), own.end());
  team.concatenate(all);
  if (std::equal(all.begin() + std::ssize(own), all.end(), all.begin())) return;
  throw MachineError(
      "the processes of this run hold different stars. They must read the same files, and run the "
      "same build on the same kind of CPU and GPU");
}

}  // namespace kickdrift
