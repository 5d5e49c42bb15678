#pragma once

#include "core/gravity.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

inline bool is_point_mass(const FieldTerm& term) {
  const auto* sphere = std::get_if<Plummer>(&term.shape);
  return sphere != nullptr && sphere->scale_radius == 0 && !term.changes;
}

/// G times the field's point mass, if that is at the frame's `origin` and in no other cusp. It is
/// then the centre of the cluster and not of its galaxy, and counts as one of its bodies.
inline double central_gm(const Gravity& gravity, const PhasePoint& origin) {
  if (origin != PhasePoint{} || !gravity.history.empty()) return 0;
  double gm = 0;
  Field others;
  for (const FieldTerm& term : gravity.field) {
    if (is_point_mass(term)) {
      gm += std::get<Plummer>(term.shape).gm;
    } else {
      others.push_back(term);
    }
  }
  return std::isfinite(field_potential(others, {})) ? gm : 0;
}

}  // namespace kickdrift
