#pragma once

#include <fmt/core.h>

#include "cli/options.hpp"
#include "kickdrift/error.hpp"
#include "scenario/quantity.hpp"

namespace kickdrift::cli {

/// Reads a flag's value as a scenario's would be, and names the flag if that fails.
template <class Parse>
auto parse_flag(std::string_view flag, const std::string& value, const Parse& parse) {
  try {
    return parse(value);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} is \"{}\", but {}", flag, value, error.what()));
  }
}

inline std::optional<FileUnits> file_units(const Options& options) {
  if (!options.units) return std::nullopt;
  return parse_flag("--units", *options.units, parse_file_units);
}

}  // namespace kickdrift::cli
