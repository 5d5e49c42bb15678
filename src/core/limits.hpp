#pragma once

#include <cstdint>

/// Sizes past which input is refused at once. docs/scenarios.md lists them.
namespace kickdrift::limits {

inline constexpr std::uint64_t stars = 1U << 24U;
inline constexpr std::uint64_t snapshots = 1'000'000;
inline constexpr std::uint64_t diagnostic_rows = 100'000'000;
inline constexpr std::uint64_t steps = 1'000'000'000'000;
inline constexpr std::uint64_t first_steps = 10'000'000'000'000'000'000U;  ///< If the step adapts.
inline constexpr std::uint64_t survey_members = 100'000;
inline constexpr std::uint64_t scenario_bytes = 16U << 20U;
inline constexpr std::uint64_t scenario_depth = 256;
inline constexpr std::uint64_t repeated_tables = 1000;
inline constexpr std::uint64_t table_bytes = 16ULL << 30U;
inline constexpr std::uint64_t field_file_bytes = 256U << 20U;
inline constexpr std::uint64_t potential_nodes = 1U << 24U;
inline constexpr std::uint64_t table_line_bytes = 1U << 16U;

/// Above this many stars, W is estimated from a sample unless the exact sum is asked for.
inline constexpr std::uint64_t exact_energy_stars = 100'000;

}  // namespace kickdrift::limits
