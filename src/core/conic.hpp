// Motion along a conic, as both processors compile it.
#pragma once

#include <cmath>
#include <numbers>
#include <utility>

#include "core/kepler_orbit.hpp"

namespace kickdrift::conic {

/// An angle by the sine and cosine of its half, which keep the digits of a small versine.
struct Angle {
  KD_HOST_DEVICE static Angle exactly(double x) {
#ifdef __CUDA_ARCH__  // Its `sin` is ready for huge angles, which takes slow memory.
    return {sinpi(x / (2 * std::numbers::pi)), cospi(x / (2 * std::numbers::pi))};
#else
    return {std::sin(x / 2), std::cos(x / 2)};
#endif
  }

  KD_HOST_DEVICE static Angle of(double x) {
    if (std::abs(x) > 0.8) return exactly(x);
    // Taylor's series, in Estrin's order: few of its products wait for each other.
    const double z = x * x / 4;
    const double z2 = z * z;
    const double sine = (-1.0 / 6 + z * (1.0 / 120)) + z2 * (-1.0 / 5040 + z * (1.0 / 362880)) +
                        z2 * z2 * (-1.0 / 39916800 + z * (1.0 / 6227020800));
    const double cosine = (-0.5 + z * (1.0 / 24)) + z2 * (-1.0 / 720 + z * (1.0 / 40320)) +
                          z2 * z2 * (-1.0 / 3628800 + z * (1.0 / 479001600));
    return {x / 2 + x / 2 * z * sine, 1 + z * cosine};
  }

  KD_HOST_DEVICE Angle operator+(Angle other) const {
    return {half_sine * other.half_cosine + half_cosine * other.half_sine,
            half_cosine * other.half_cosine - half_sine * other.half_sine};
  }

  KD_HOST_DEVICE double sine() const { return 2 * half_sine * half_cosine; }
  KD_HOST_DEVICE double versine() const { return 2 * half_sine * half_sine; }

  double half_sine;
  double half_cosine;
};

/// Solves Kepler's equation for the change x of the eccentric anomaly E, given that of the mean
/// anomaly and the first values of e cos E and e sin E. Halley's method is kept within a bracket,
/// because its slope vanishes at the pericentre of a radial orbit.
KD_HOST_DEVICE inline Angle eccentric_advance(double mean_advance, double e_cos, double e_sin) {
  double low = mean_advance - 2;
  double high = mean_advance + 2;
  // The equation's series, inverted to third order, starts a short arc of a round orbit well.
  double x = mean_advance;
  if (std::abs(x) < 0.8 && e_cos * e_cos + e_sin * e_sin < 0.1) {
    const double inverse_slope = 1 / (1 - e_cos);
    const double y = x * inverse_slope;
    const double half_bend = e_sin * inverse_slope / 2;
    x = y -
        y * y * (half_bend + y * (e_cos * inverse_slope * (1.0 / 6) - 2 * half_bend * half_bend));
  }
  Angle angle = Angle::of(x);
  for (int iteration = 0; iteration < 100; ++iteration) {
    const double sine = angle.sine();
    const double cosine = 1 - angle.versine();
    const double residual = x - e_cos * sine + e_sin * angle.versine() - mean_advance;
    if (residual == 0) break;
    const double slope = 1 - e_cos * cosine + e_sin * sine;
    const double bend = e_cos * sine + e_sin * cosine;
    const double correction = residual * slope / (slope * slope - residual * bend / 2);
    (residual > 0 ? high : low) = x;
    x -= correction;
    if (std::abs(correction) < 1e-6 * slope) {  // The next would be its cube.
      return angle + Angle{-correction / 2, 1 - correction * correction / 8};
    }
    if (!(x > low && x < high)) x = (low + high) / 2;
    angle = Angle::of(x);
    if (high - low < 1e-15) break;
  }
  return angle;
}

/// Stumpff's c3, which is (x - sin x) / x^3 at z = x^2.
KD_HOST_DEVICE inline double stumpff3(double z) {
  const double x = std::sqrt(std::abs(z));
  if (x > 1) return (x - (z > 0 ? Angle::exactly(2 * x).half_sine : std::sinh(x))) / (x * z);
  double sum = 1;
  for (int k = 18; k > 2; k -= 2) sum = 1 - sum * z / (k * (k + 1));
  return sum / 6;
}

// Gauss's f and g functions (Danby 1992, section 6.8).
KD_HOST_DEVICE inline KeplerOrbit elliptic_drift(const KeplerOrbit& orbit, double duration) {
  const auto& [gm, r, v] = orbit;
  const double r0 = norm(r);
  const double inverse_r0 = 1 / r0;
  const double inverse_a = 2 * inverse_r0 - norm_squared(v) / gm;
  const double a = 1 / inverse_a;
  const double speed = std::sqrt(gm * inverse_a);  // n a
  const double inverse_speed = 1 / speed;
  const double e_cos = 1 - r0 * inverse_a;
  const double e_sin = dot(r, v) * inverse_a * inverse_speed;
  double turn = speed * inverse_a * duration;
  if (std::abs(turn) > std::numbers::pi) turn = std::remainder(turn, 2 * std::numbers::pi);
  const Angle x = eccentric_advance(turn, e_cos, e_sin);

  const double sine = x.sine();
  const double versine = x.versine();
  const Vec3 position =
      (1 - a * inverse_r0 * versine) * r + (inverse_speed * (r0 * sine + a * e_sin * versine)) * v;
  const double r1 = norm(position);
  const double a_over_r1 = a / r1;
  const Vec3 velocity =
      (-speed * inverse_r0 * sine * a_over_r1) * r + (1 - a_over_r1 * versine) * v;
  if (r1 > a / 4) return {gm, position, velocity};
  // Near a deep pericentre the sums above cancel, and the energy would lose twice as many digits.
  return {gm, position, std::sqrt(gm * (2 / r1 - inverse_a) / norm_squared(velocity)) * velocity};
}

/// Stumpff's c2, which is (1 - cos x) / x^2 at z = x^2.
KD_HOST_DEVICE inline double stumpff2(double z) {
  const double half = 1 - z / 4 * stumpff3(z / 4);  // sin(x / 2) / (x / 2)
  return half * half / 2;
}

/// Forwards along any conic, for less than a period. Kepler's equation in the universal variable s
/// is t = r s + (r . v) G2 + (GM - beta r) G3 (Danby 1992, section 6.9).
KD_HOST_DEVICE inline KeplerOrbit universal_drift(const KeplerOrbit& orbit, double duration) {
  const auto& [gm, r, v] = orbit;
  const double r0 = norm(r);
  const double beta = 2 * gm / r0 - norm_squared(v);
  const double eta = dot(r, v);
  const double zeta = gm - beta * r0;
  // No arc takes less time than one that has the pericentre of a radial orbit in its middle.
  const double root = std::sqrt(std::abs(beta));
  double low = 0;
  double high = beta < 0   ? (2 * std::asinh(-beta * root * duration / (2 * gm)) + 4) / root
                : beta > 0 ? 2 * std::numbers::pi / root
                           : HUGE_VAL;
  double s = duration / r0;
  if (gm * s * s * s > 48 * duration) s = high = std::min(high, std::cbrt(48 * duration / gm));
  s = std::min(s, high);
  double g1 = 0;
  double g2 = 0;
  for (int iteration = 0; iteration < 200; ++iteration) {
    const double z = beta * s * s;
    const double g3 = s * s * s * stumpff3(z);
    g2 = s * s * stumpff2(z);
    g1 = s - beta * g3;
    const double residual = r0 * s + eta * g2 + zeta * g3 - duration;
    const double slope = r0 + eta * g1 + zeta * g2;
    const double bend = eta * (1 - beta * g2) + zeta * g1;
    const double correction = residual * slope / (slope * slope - residual * bend / 2);
    if (std::abs(correction) < 1e-8 * s && std::abs(residual) < 1e-7 * duration) {
      g2 -= correction * std::exchange(g1, g1 - correction * (1 - beta * g2));
      break;
    }
    (residual > 0 ? high : low) = s;
    if (high - low < 1e-15 * s) break;
    s -= correction;
    if (!(s > low && s < high)) s = std::isfinite(high) ? (low + high) / 2 : 2 * low;
  }
  const Vec3 position = (1 - gm / r0 * g2) * r + (r0 * g1 + eta * g2) * v;
  const double r1 = norm(position);
  const Vec3 velocity = (-gm * g1 / (r0 * r1)) * r + (1 - gm / r1 * g2) * v;
  const double speed2 = 2 * gm / r1 - beta;
  if (!(speed2 > gm / r1)) return {gm, position, velocity};
  // The sums above cancel in a deep passage, and the energy would lose as many digits.
  return {gm, position, std::sqrt(speed2 / norm_squared(velocity)) * velocity};
}

/// Any conic, a time later or earlier. A radial one bounces.
KD_HOST_DEVICE inline KeplerOrbit drift(const KeplerOrbit& orbit, double duration) {
  if (duration == 0) return orbit;
  const auto& [gm, r, v] = orbit;
  const double inverse_a = 2 / norm(r) - norm_squared(v) / gm;
  // Near a parabola, the eccentric anomaly has too few digits for a short arc.
  const bool is_long = gm * duration * duration * inverse_a * inverse_a * inverse_a > 1;
  if (inverse_a * norm(r) > 0.05 || is_long) return elliptic_drift(orbit, duration);
  if (duration > 0) return universal_drift(orbit, duration);
  const KeplerOrbit reversed = universal_drift({gm, r, -v}, -duration);
  return {gm, reversed.separation, -reversed.velocity};
}

}  // namespace kickdrift::conic
