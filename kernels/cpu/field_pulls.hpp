#pragma once

#include <span>
#include <vector>

#include "core/frame.hpp"

namespace kickdrift::cpu {

/// Adds the field's tide to the accelerations. `powers` gets its power on a unit
/// mass at each position, or nothing if it does not change.
void add_field(const FieldView& view, std::span<const Vec3> position, std::span<Vec3> acceleration,
               std::vector<FieldPower>& powers);

}  // namespace kickdrift::cpu
