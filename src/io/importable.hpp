#pragma once

#include <filesystem>
#include <optional>
#include <string>

// Formats that libraries read are left to the Python package's kickdrift import.
namespace kickdrift {

/// The command line that makes a snapshot of the file `source`.
std::string import_line(const std::string& source);

/// What the file is, such as "a FITS file", if its first bytes show it to be one of those formats.
std::optional<std::string> importable_kind(const std::filesystem::path& path);

}  // namespace kickdrift
