#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace kickdrift {

/// One line of an integrator's recipe.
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

/// A method with one fixed step for all stars.
struct Integrator {
  std::string_view name;
  int order;
  std::vector<Operation> operations;  ///< Empty for `rk4`, which is not made of kicks and drifts.
};

/// All of them but `nested`, whose drift is a method of its own.
std::span<const Integrator> integrators();

/// The integrator with this name or alias, or null.
const Integrator* find_integrator(std::string_view name);

}  // namespace kickdrift
