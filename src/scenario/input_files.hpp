#pragma once

#include <cstdint>
#include <filesystem>
#include <map>

#include "scenario/section.hpp"

// The files that a scenario reads, and the checksums by which a change of one is noticed.
namespace kickdrift {

/// The CRC-32 of its bytes. Throws InputError if it cannot be read.
std::uint32_t checksum_of_file(const std::filesystem::path& path);

/// Writes `found` to that `key` of the table, or refuses one that says otherwise. `what`
/// is the file, in words.
void require_checksum(Section& table, std::uint32_t found, std::string_view what,
                      std::string_view key = "checksum");

/// Each file that the scenario names, under the name as it is written there.
std::map<std::string, std::filesystem::path> input_files(Document scenario);

}  // namespace kickdrift
