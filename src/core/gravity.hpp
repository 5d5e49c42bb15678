#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "core/field.hpp"
#include "core/field_history.hpp"

namespace kickdrift {

/// The arithmetic of the pair sum. The state, and sums between tiles, are always double.
enum class Precision {
  fp64,   ///< All double.
  mixed,  ///< Positions as a high and a low float, forces in float.
  fp32,   ///< Positions and forces in float.
};

inline constexpr std::array precisions{Precision::fp64, Precision::mixed, Precision::fp32};

/// The name that users know a precision by.
constexpr std::string_view name_of(Precision precision) {
  constexpr std::array<std::string_view, 3> names{"double", "mixed", "single"};
  return names.at(static_cast<std::size_t>(precision));
}

/// The forces on the stars.
struct Gravity {
  double constant = 1;   ///< G.
  double softening = 0;  ///< Plummer length.

  Precision precision = Precision::fp64;
  Field field;           ///< Its terms at the instant in question.
  FieldHistory history;  ///< The laws of those that change.
  std::vector<std::shared_ptr<const std::vector<double>>> arrays;  ///< That the terms read.

  bool has_field() const { return !field.empty() || !history.empty(); }

  Field field_at(const FieldClock& clock) const {
    Field terms = steady_terms(field);
    history.add_terms(clock, terms);
    return terms;
  }

  Gravity at(const FieldClock& clock) const {
    Gravity then = *this;
    then.field = field_at(clock);
    return then;
  }
};

}  // namespace kickdrift
