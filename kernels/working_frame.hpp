#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "core/gravity.hpp"
#include "kickdrift/particles.hpp"

// A pair sum centres and scales the stars before it rounds them to floats. Otherwise a cluster at
// 8 kpc would lose its binaries, and one given in cgs would overflow.
namespace kickdrift {

/// What a pair sum adds up.
enum class Law {
  newton,     ///< Accelerations, softened or not.
  smooth,     ///< Accelerations under core/smooth_law.hpp.
  potential,  ///< Potentials, softened or not.
};

constexpr int components_of(Law law) { return law == Law::potential ? 1 : 3; }

/// Factors into and out of the units that a kernel works in.
///
/// They are powers of two, so the bits of a result do not depend on the state that they were chosen
/// from. The exception is the smooth law, whose unit of length is the split radius.
struct WorkingUnits {
  double length = 1;
  double mass = 1;
  double softening_squared = 0;  ///< In working units.
  double result = 1;             ///< From a kernel's sum to an acceleration or a potential.
};

WorkingUnits working_units(const Particles& stars, const Gravity& gravity, Law law);

/// For the smooth law of a `radius`.
WorkingUnits working_units(std::span<const double> mass, double gravitational_constant,
                           double radius);

/// Where a massless star that fills the last tile sits, in working units: far from the real ones
/// and from each other, but near enough that r^-3 is a normal float.
KD_HOST_DEVICE constexpr Vec3 padding_position(int index) {
  return {0x1p26 * (1 + index), 0x1.234p30, -0x1.432p30};
}

/// The centre is a median of medians of medians of 27 stars. It costs almost nothing, ignores
/// escapers, and depends on the positions alone.
inline constexpr int centre_sample_size = 27;

KD_HOST_DEVICE constexpr int centre_sample_row(int k, int n) {
  return static_cast<int>(std::int64_t{n} * (2 * k + 1) / (std::int64_t{2} * centre_sample_size));
}

KD_HOST_DEVICE constexpr double median(double a, double b, double c) {
  const double low = a < b ? a : b;
  const double high = a < b ? b : a;
  return c < low ? low : c > high ? high : c;
}

KD_HOST_DEVICE constexpr Vec3 median(Vec3 a, Vec3 b, Vec3 c) {
  return {median(a.x, b.x, c.x), median(a.y, b.y, c.y), median(a.z, b.z, c.z)};
}

inline double one_unless_normal(double value) { return std::isnormal(value) ? value : 1; }

Vec3 working_centre(std::span<const Vec3> position);

}  // namespace kickdrift
