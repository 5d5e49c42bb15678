#pragma once

/// What the parts of the ladder take, as profiled, in the unit of `Effort::work`.
namespace kickdrift::ladder::cost {
inline constexpr double summed_pair = 0.03;
inline constexpr double summed_body = 6;
inline constexpr double shell_body = 16;     ///< Its pairs within a dense rung's shell.
inline constexpr double distant_body = 0.1;  ///< Its tide on one orbit.
inline constexpr double search = 12;         ///< For each body.
inline constexpr double found_pair = 4;
inline constexpr double step = 40;
inline constexpr double member = 14;
inline constexpr double pair = 6;
inline constexpr double passage = 15;
inline constexpr double field_pull = 10;
inline constexpr double held_call = 8000;  ///< A GPU's launches and copies, up to a wait.
inline constexpr double lent_body = 20;
inline constexpr double solver_call = 100;  ///< For each body.
}  // namespace kickdrift::ladder::cost
