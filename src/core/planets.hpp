#pragma once

#include <string_view>

#include "kickdrift/particles.hpp"

namespace kickdrift {

/// The component that tags planets. Of several clusters, each adds its number to it.
inline constexpr std::string_view planets_name = "planets";

inline bool is_planet(const Particles& stars, std::size_t row) {
  return !stars.component.empty() &&
         stars.component_names[stars.component[row]].starts_with(planets_name);
}

}  // namespace kickdrift
