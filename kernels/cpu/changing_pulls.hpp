#pragma once

#include <array>
#include <span>

#include "core/field.hpp"

namespace kickdrift {

/// So many stars are taken side by side.
inline constexpr std::size_t pull_batch = 8;

/// `field_pull` at up to `pull_batch` offsets, with the same bits. The arms' slow functions wait
/// for each other at one star, but not from star to star.
std::array<FieldPull, pull_batch> changing_pulls(const Field& terms, Vec3 origin,
                                                 std::span<const Vec3> offsets);

}  // namespace kickdrift
