#include "scenario/built_in.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <vector>

#include "kickdrift/error.hpp"
#include "scenario/text.hpp"

namespace kickdrift {

std::span<const BuiltInScenario> built_in_scenarios() {
  static constexpr std::array table{
#include "built_in_scenarios.inc"
  };
  return table;
}

const BuiltInScenario& built_in_scenario(std::string_view name) {
  std::vector<std::string_view> names;
  for (const BuiltInScenario& scenario : built_in_scenarios()) {
    if (scenario.name == text::folded(name)) return scenario;
    names.push_back(scenario.name);
  }
  throw InputError(fmt::format("there is no scenario called '{}'; give a TOML file, or one of {}",
                               name, fmt::join(names, ", ")));
}

Document open_scenario(const std::string& file_or_name) {
  std::error_code ignored;
  const bool is_path = file_or_name.find_first_of("./") != std::string::npos;
  if (is_path || std::filesystem::is_regular_file(file_or_name, ignored)) {
    return Document::from_file(file_or_name);
  }
  const BuiltInScenario& scenario = built_in_scenario(file_or_name);
  return {scenario.text, std::string(scenario.name)};
}

}  // namespace kickdrift
