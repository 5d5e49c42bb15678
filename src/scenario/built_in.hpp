#pragma once

#include <span>
#include <string>
#include <string_view>

#include "scenario/document.hpp"

namespace kickdrift {

/// A file of the scenarios folder, which the build embeds.
struct BuiltInScenario {
  std::string_view name;
  std::string_view text;

  /// The comment on its first line.
  std::string_view summary() const { return text.substr(2, text.find('\n') - 2); }
};

std::span<const BuiltInScenario> built_in_scenarios();

/// Throws InputError, with the names that there are.
const BuiltInScenario& built_in_scenario(std::string_view name);

/// The scenario in this file or, if there is no such file, the built-in one of this name.
Document open_scenario(const std::string& file_or_name);

}  // namespace kickdrift
