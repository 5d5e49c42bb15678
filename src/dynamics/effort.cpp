#include "dynamics/effort.hpp"

#include <fmt/core.h>

#include <utility>

namespace kickdrift {

std::string name_of(const NamedPair& pair, const Particles& stars) {
  const auto [first, second] = std::minmax(pair.first_row, pair.second_row);
  if (second >= stars.size()) return fmt::format("star {} and the point mass", stars.ids.at(first));
  if (first == second) return fmt::format("star {}", stars.ids[first]);
  return fmt::format("stars {} and {}", stars.ids[first], stars.ids[second]);
}

void book(const Effort& effort, double gravitational_constant, State& state) {
  state.exchanged.relativity += effort.gain_by_relativity / gravitational_constant;
  state.exchanged.collisions += effort.gain_by_collisions / gravitational_constant;
  state.restored_energy += effort.restored / gravitational_constant;
  state.work.total += effort.work;
  for (const Collision& collision : effort.collisions) {
    state.stars.mass[collision.row] += std::exchange(state.stars.mass[collision.other_row], 0);
    state.collisions.push_back(collision);
  }
}

}  // namespace kickdrift
