#include <fmt/core.h>

#include "cli/commands.hpp"
#include "scenario/built_in.hpp"

namespace kickdrift::cli {

void scenarios_command(const Options& options, const Machine& /*machine*/) {
  if (!options.input.empty()) return print_result(built_in_scenario(options.input).text);
  for (const BuiltInScenario& scenario : built_in_scenarios()) {
    print_result(fmt::format("{:<17} {}\n", scenario.name, scenario.summary()));
  }
}

}  // namespace kickdrift::cli
