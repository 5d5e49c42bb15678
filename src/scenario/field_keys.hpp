#pragma once

#include "core/field.hpp"
#include "scenario/section.hpp"

namespace kickdrift {

/// Reads and checks every [[field]].
Field read_field(Document& document, const UnitSystem& units);

}  // namespace kickdrift
