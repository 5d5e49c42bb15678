#include "dynamics/integrators.hpp"

#include <algorithm>
#include <vector>

#include "dynamics/fixed/fixed_step.hpp"
#include "dynamics/ladder/nested.hpp"

namespace kickdrift {
namespace {

std::vector<Integrator> list_integrators() {
  std::vector<Integrator> table{
      {"nested", find_recipe("forward4"), true, Precision::fp32,
       [](Backend& backend, const Recipe&, const Stepping& stepping) -> std::unique_ptr<Method> {
         return std::make_unique<ladder::Nested>(backend, stepping);
       }}};
  for (const Recipe& recipe : recipes()) {
    table.push_back({recipe.name, &recipe, false, Precision::fp64, make_fixed_step});
  }
  return table;
}

}  // namespace

std::span<const Integrator> integrators() {
  static const std::vector<Integrator> table = list_integrators();
  return table;
}

const Integrator* find_integrator(std::string_view name) {
  if (name == "velocity-verlet" || name == "verlet") name = "leapfrog";
  const std::span table = integrators();
  const auto row = std::ranges::find(table, name, &Integrator::name);
  return row == table.end() ? nullptr : &*row;
}

}  // namespace kickdrift
