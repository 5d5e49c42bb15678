#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "core/backend.hpp"

// The plain scalar sum, in extended precision, that every tuned kernel is held against.
namespace kickdrift {

struct ReferenceForce {
  Vec3 acceleration;     ///< Due to the other stars and the field, relative to the origin's.
  double potential = 0;  ///< Due to the other stars.

  /// How far rounding alone can move the acceleration in `gravity.precision`. Unlike a bound on the
  /// relative error, it holds where the pulls cancel and in pairs that floats cannot resolve.
  double tolerance = 0;
};

/// Under the whole force, or one `shell` of it.
ReferenceForce reference_force(const Particles& stars, const Gravity& gravity, std::size_t star,
                               const std::optional<Shell>& shell = {});

/// What a back end that holds these stars finds for the same, at the start of a run.
std::vector<Vec3> first_forces(Backend& backend, const Particles& stars,
                               const std::optional<Shell>& shell = {});

/// The worst disagreement with the reference among the stars that were compared.
struct ForceError {
  double relative = 0;      ///< |error| / |acceleration|.
  double of_tolerance = 0;  ///< Above 1, or NaN, the kernel is wrong.
  std::size_t star = 0;     ///< The row with the largest `of_tolerance`.

  bool acceptable() const { return of_tolerance <= 1; }
};

/// Compares at most `sample` stars, spread evenly from the first row to the last.
ForceError compare_with_reference(const Particles& stars, const Gravity& gravity,
                                  std::span<const Vec3> accelerations, std::size_t sample,
                                  const std::optional<Shell>& shell = {});

}  // namespace kickdrift
