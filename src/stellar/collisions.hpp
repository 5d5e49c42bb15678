#pragma once

#include <array>
#include <optional>

#include "stellar/star.hpp"

namespace kickdrift::stellar {

/// Whether a neutron star or a black hole tears the other star apart.
constexpr bool is_disruption(Type one, Type other) { return is_compact(one) != is_compact(other); }

/// What is left of two stars that have met.
struct Wreck {
  /// The second is `none` if they have merged, and so is the first if that has blown them up.
  std::array<Star, 2> stars;
  Elements orbit;  ///< Of two cores that have come out of a common envelope.
  std::optional<Mark> supernova;
};

/// `orbit` is the conic on which they came. Two black holes add their masses here: what they
/// radiate is in core/pairs/black_hole_merger.hpp.
Wreck collide(const Model& model, std::array<Star, 2> stars, Terms terms, bool must_merge);

}  // namespace kickdrift::stellar
