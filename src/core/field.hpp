#pragma once

#include <cstddef>
#include <variant>
#include <vector>

#include "core/potentials.hpp"

namespace kickdrift {

using FieldTerm =
    std::variant<Harmonic, Plummer, Hernquist, Nfw, MiyamotoNagai, Logarithmic, CutoffBulge>;

/// An external field: the sum of its terms, as a function of position in the galaxy's frame.
using Field = std::vector<FieldTerm>;

/// The pull of one term. It does by hand what std::visit does, which the GPU cannot compile.
template <std::size_t Index = 0>
KD_HOST_DEVICE Vec3 term_acceleration(const FieldTerm& term, Vec3 position) {
  if constexpr (Index < std::variant_size_v<FieldTerm>) {
    const auto* potential = std::get_if<Index>(&term);
    return potential ? potential->acceleration(position)
                     : term_acceleration<Index + 1>(term, position);
  } else {
    return {};
  }
}

/// `terms` is a Field on the host, or a span of its terms on the device.
template <class Terms>
KD_HOST_DEVICE Vec3 field_acceleration(const Terms& terms, Vec3 position) {
  Vec3 sum;
  for (std::size_t k = 0; k < terms.size(); ++k) sum += term_acceleration(terms[k], position);
  return sum;
}

inline double field_potential(const Field& field, Vec3 position) {
  double sum = 0;
  for (const FieldTerm& term : field) {
    sum += std::visit([&](const auto& each) { return each.potential(position); }, term);
  }
  return sum;
}

}  // namespace kickdrift
