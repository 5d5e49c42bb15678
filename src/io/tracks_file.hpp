#pragma once

#include <filesystem>

#include "core/track_table.hpp"

namespace kickdrift {

/// Reads and checks a user's table. Throws InputError with the place and the cause.
TrackTable read_tracks(const std::filesystem::path& path);

}  // namespace kickdrift
