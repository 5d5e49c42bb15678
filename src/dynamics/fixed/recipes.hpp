#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace kickdrift {

/// One line of a recipe.
struct Operation {
  enum class Kind {
    forces,            ///< Take the forces at x, unless they are current.
    displaced_forces,  ///< Take the forces at x + weight a dt^2.
    kick,              ///< v += weight a dt.
    drift,             ///< x += weight v dt.
  };
  Kind kind;
  double weight = 0;
};

/// The kicks and drifts of one step.
struct Recipe {
  std::string_view name;
  int order;
  std::vector<Operation> operations;  ///< Empty for `rk4`, which is not made of kicks and drifts.
};

/// One step of any system that can `update_forces(displacement)`, `kick(dt)` and `drift(dt)`.
template <class System>
void take_step(const Recipe& recipe, double dt, System& system) {
  for (const auto& [kind, weight] : recipe.operations) {
    if (kind == Operation::Kind::kick) {
      system.kick(weight * dt);
    } else if (kind == Operation::Kind::drift) {
      system.drift(weight * dt);
    } else {
      system.update_forces(weight * dt * dt);
    }
  }
}

std::span<const Recipe> recipes();

/// The recipe with this name, or null.
const Recipe* find_recipe(std::string_view name);

}  // namespace kickdrift
