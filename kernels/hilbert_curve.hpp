#pragma once

#include <cmath>
#include <cstdint>

#include "kickdrift/vec3.hpp"

namespace kickdrift {

inline constexpr int hilbert_bits = 10;  // For each axis.

/// Maps the whole axis to the cells, so that escapers cost the core no resolution.
KD_HOST_DEVICE inline std::uint32_t hilbert_cell(double x) {
  constexpr double cells = 1U << hilbert_bits;
  const double place = cells / 2 * (1 + x / (1 + std::abs(x)));
  return static_cast<std::uint32_t>(place > 0 ? (place < cells ? place : cells - 1) : 0);
}

/// A cell's place along the curve (Skilling 2004).
KD_HOST_DEVICE inline std::uint32_t hilbert_key(std::uint32_t (&cell)[3]) {
  constexpr std::uint32_t top = 1U << (hilbert_bits - 1);
  for (std::uint32_t bit = top; bit > 1; bit /= 2) {
    const std::uint32_t below = bit - 1;
    for (std::uint32_t& own : cell) {
      const bool is_set = (own & bit) != 0;
      const std::uint32_t swapped = is_set ? 0 : (cell[0] ^ own) & below;
      cell[0] ^= is_set ? below : swapped;
      own ^= swapped;
    }
  }
  cell[1] ^= cell[0];
  cell[2] ^= cell[1];
  std::uint32_t flipped = 0;
  for (std::uint32_t bit = top; bit > 1; bit /= 2) flipped ^= (cell[2] & bit) != 0 ? bit - 1 : 0;
  std::uint32_t key = 0;
  for (std::uint32_t bit = top; bit > 0; bit /= 2) {
    for (const std::uint32_t each : cell) key = 2 * key + (((each ^ flipped) & bit) != 0 ? 1 : 0);
  }
  return key;
}

}  // namespace kickdrift
