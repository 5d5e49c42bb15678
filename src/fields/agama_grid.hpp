#pragma once

#include "io/agama_export.hpp"
#include "io/potential_file.hpp"

namespace kickdrift::fields {

/// The sum of the file's expansions, on a grid that is finer than any of theirs and reaches well
/// beyond them. Throws InputError, naming the `source`, if that would be too large.
PotentialGrid grid_of(const AgamaExport& file, const std::string& source);

}  // namespace kickdrift::fields
