#pragma once

#include <functional>
#include <span>

#include "core/field.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift::tails {

/// A point in the galaxy's frame.
struct Faller {
  PhasePoint point;
  double work = 0;  ///< That the field has done on a unit mass of it.
};

/// The field at one time, and the origin that its carried terms follow.
struct Scene {
  Field field;
  PhasePoint origin;
};

/// Moves points that do not pull each other through a field that is smooth from one time to
/// another. Each takes the steps that keep the error of its energy per unit mass under `tolerated`.
/// Returns how many pulls that took.
double let_fall(std::span<Faller> fallers, const std::function<Scene(double)>& scene_at,
                double from, double to, double tolerated);

}  // namespace kickdrift::tails
