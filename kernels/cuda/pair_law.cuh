#pragma once

#include <cmath>
#include <type_traits>

#include "core/smooth_law.hpp"
#include "kernels/cuda/intrinsics.cuh"
#include "kernels/cuda/runtime.cuh"
#include "kernels/root_series.hpp"
#include "kernels/working_frame.hpp"

namespace kickdrift::gpu {

/// The arithmetic of one pair of stars, in working units.
template <Law law, Precision Kind>
struct PairLaw {
  static constexpr Precision precision = Kind;
  static constexpr bool is_double = precision == Precision::fp64;
  static constexpr bool is_mixed = precision == Precision::mixed;
  static constexpr bool is_smooth = law == Law::smooth;
  static constexpr int components = components_of(law);

  using Real = std::conditional_t<is_double, double, float>;
  using Series = RootSeries<double, law == Law::potential ? 1 : 3, 2>;

  /// What a finished sum must be multiplied by.
  static constexpr double scale = is_double ? Series::scale : 1;

  /// x, y, z and mass, then in `mixed` the low parts of x, y and z.
  struct alignas(16) Body {
    Real field[is_mixed ? 8 : 4];

    __device__ Real mass() const { return field[3]; }
  };

  struct Sum {
    Real component[components];
  };

  /// What the two stars of a pair have in common.
  struct Link {
    Real separation[3];
    Real r2;
    Real weight;
  };

  __device__ static Body round(Vec3 position, double mass) {
    const double exact[]{position.x, position.y, position.z};
    Body body{};
    body.field[3] = static_cast<Real>(mass);
#pragma unroll
    for (int c = 0; c < 3; ++c) {
      body.field[c] = static_cast<Real>(exact[c]);
      if constexpr (is_mixed) body.field[4 + c] = static_cast<Real>(exact[c] - body.field[c]);
    }
    return body;
  }

  __device__ static Link link(const Body& target, const Body& source, Real softening_squared) {
    Link result;
    Real r2 = softening_squared;
#pragma unroll
    for (int c = 0; c < 3; ++c) {
      Real d = source.field[c] - target.field[c];
      if constexpr (is_mixed) d += source.field[4 + c] - target.field[4 + c];
      result.separation[c] = d;
      r2 = std::fma(d, d, r2);
    }
    result.r2 = r2;
    if constexpr (law == Law::smooth) {
      result.weight = smooth_weight(r2);
    } else {
      result.weight = inverse_power(r2);
    }
    return result;
  }

  /// The source acts on the target.
  __device__ static void act(Sum& sum, const Link& link, Real source_mass) {
    if constexpr (law == Law::potential) {
      sum.component[0] = std::fma(source_mass, link.weight, sum.component[0]);
    } else {
      const Real pull = source_mass * link.weight;
#pragma unroll
      for (int c = 0; c < 3; ++c) {
        sum.component[c] = std::fma(pull, link.separation[c], sum.component[c]);
      }
    }
  }

  /// The target acts on the source.
  __device__ static void react(Sum& sum, const Link& link, Real target_mass) {
    act(sum, link, law == Law::potential ? target_mass : -target_mass);
  }

 private:
  /// r^-3 for a force and r^-1 for a potential, over `scale`.
  __device__ static Real inverse_power(Real r2) {
    const Real y = estimate_inverse_root(r2);
    const Real y2 = y * y;
    const Real power = law == Law::potential ? y : y2 * y;
    if constexpr (is_double) {
      const double t = std::fma(-r2, y2, Series::shift);
      return power * std::fma(t, t, Series::rest);
    } else if constexpr (law == Law::potential) {
      // One step of Newton's method takes out the estimate's bias, which no sum would average away.
      return std::fma(Real{0.5} * y, std::fma(-r2 * y, y, Real{1}), y);
    } else {
      return power;
    }
  }

  /// The split radius is 1. Floats are clamped to [0, 1] for free by the instruction before.
  __device__ static Real smooth_weight(Real r2) {
    constexpr Real c1 = smooth_law::c1 / scale;
    constexpr Real c2 = smooth_law::c2 / scale;
    constexpr Real c3 = smooth_law::c3 / scale;
    Real u;
    Real outer;
    if constexpr (is_double) {
      const double s = r2 > 1 ? r2 : 1;
      u = s - r2;
      outer = inverse_power(s);
    } else {
      u = __saturatef(1 - r2);
      outer = __saturatef(inverse_power(r2));
    }
    return std::fma(u, std::fma(u, std::fma(u, c3, c2), c1), outer);
  }
};

/// Calls `use` with the PairLaw for a law and a precision. Potentials do not exist in `single`.
template <class Use>
auto with_pair_law(Law law, Precision precision, const Use& use) {
  if (law == Law::potential) {
    if (precision == Precision::fp64) return use(PairLaw<Law::potential, Precision::fp64>{});
    return use(PairLaw<Law::potential, Precision::mixed>{});
  }
  if (law == Law::smooth) {
    if (precision == Precision::fp64) return use(PairLaw<Law::smooth, Precision::fp64>{});
    if (precision == Precision::mixed) return use(PairLaw<Law::smooth, Precision::mixed>{});
    return use(PairLaw<Law::smooth, Precision::fp32>{});
  }
  if (precision == Precision::fp64) return use(PairLaw<Law::newton, Precision::fp64>{});
  if (precision == Precision::mixed) return use(PairLaw<Law::newton, Precision::mixed>{});
  return use(PairLaw<Law::newton, Precision::fp32>{});
}

}  // namespace kickdrift::gpu
