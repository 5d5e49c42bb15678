#pragma once

#include <bit>
#include <map>
#include <span>
#include <type_traits>

#include "ptx/kernel.hpp"

namespace ptx {

/// The size of each allocation on the card, by its start.
using Allocations = std::map<const char*, std::size_t>;

/// The allocation that holds an address, or nothing.
inline std::span<const char> allocation_at(const Allocations& allocations, const void* address) {
  auto found = allocations.upper_bound(static_cast<const char*>(address));
  if (found == allocations.begin()) return {};
  --found;
  return {found->first, found->second};
}

/// A value of up to 64 bits in each lane. The halves lie apart, so that a loop over the lanes of
/// either width is done by vectors.
struct alignas(32) Register {
  std::uint32_t low[warp_size];
  std::uint32_t high[warp_size];

  template <class T>
  [[gnu::always_inline]] T get(int lane) const {
    if constexpr (sizeof(T) == 8) {
      return std::bit_cast<T>(std::uint64_t{high[lane]} << 32U | low[lane]);
    } else if constexpr (std::is_floating_point_v<T>) {
      return std::bit_cast<T>(low[lane]);
    } else {
      return static_cast<T>(low[lane]);
    }
  }

  template <class T>
  [[gnu::always_inline]] void set(int lane, T value) {
    if constexpr (sizeof(T) == 8) {
      const auto bits = std::bit_cast<std::uint64_t>(value);
      low[lane] = static_cast<std::uint32_t>(bits);
      high[lane] = static_cast<std::uint32_t>(bits >> 32U);
    } else if constexpr (std::is_floating_point_v<T>) {
      low[lane] = std::bit_cast<std::uint32_t>(value);
    } else {
      low[lane] = static_cast<std::uint32_t>(value);  // NOLINT(bugprone-signed-char-misuse)
    }
  }
};

/// What the threads of a block can reach.
struct Memory {
  const Allocations* global = nullptr;
  std::span<const char> parameters;
  std::vector<char> shared;
  bool is_reversed = false;  ///< Whether the last lane goes first, where their order shows.
};

struct Warp {
  /// Lanes that are at the same instruction.
  struct Path {
    std::int32_t at = 0;
    Lanes lanes = 0;
    Flow waits_in = Flow::plain;
  };

  std::vector<Register> registers;
  std::vector<char> local;  ///< Of one lane after another.
  Memory* memory = nullptr;
  std::vector<Path> paths;
  std::span<const char> last_allocation;

  Register& operand(const Instruction& instruction, int k) {
    return registers[instruction.operands[k]];
  }
};

}  // namespace ptx
