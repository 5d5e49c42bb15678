#pragma once

#include "io/star_file.hpp"

namespace kickdrift {

/// Reads the particles of every type in a Gadget-style HDF5 file, in the file's own numbers.
/// If there are several types, each becomes a component. Throws InputError.
StarFile read_gadget(const std::filesystem::path& path);

}  // namespace kickdrift
