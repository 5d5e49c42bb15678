#pragma once

#include <cmath>

#include "core/potentials.hpp"

// A bar and spiral arms, each in its own frame. Their azimuth is galpy's: from the Sun's side, -x,
// toward +y, which is the way that the Milky Way turns.
namespace kickdrift {

/// The quadrupole of Dehnen (2000), in three dimensions as by Monari et al. (2016):
///
///   Phi = A cos 2 phi (R / r)^2 x { (r / R_b)^3 - 2 inside R_b, -(R_b / r)^3 outside }.
struct Bar {
  double amplitude;
  double radius;

  KD_HOST_DEVICE FieldValue at(Vec3 p) const {
    const double r2 = norm_squared(p);
    if (r2 == 0) return {};
    // R^2 cos 2 phi is p . lobes, and its gradient is 2 lobes.
    const Vec3 lobes{p.x, -p.y, 0};
    const double inverse_square = 1 / r2;
    const double angular = dot(p, lobes) * inverse_square;
    const bool is_inside = r2 < radius * radius;
    const double square = is_inside ? r2 / (radius * radius) : radius * radius * inverse_square;
    const double cube = square * std::sqrt(square);
    const double radial = is_inside ? cube - 2 : -cube;
    const double slope = 3 * cube;  // By ln r.
    const Vec3 gradient = 2 * radial * lobes + angular * (slope - 2 * radial) * p;
    return {amplitude * angular * radial, (-amplitude * inverse_square) * gradient};
  }
};

KD_HOST_DEVICE inline void sine_and_cosine(double angle, double& sine, double& cosine) {
  sine = std::sin(angle);
  cosine = std::cos(angle);
}

/// One harmonic of the spiral arms of Cox & Gómez (2002), with m arms of pitch alpha:
///
///   Phi = -4 pi G rho_0 H exp(-(R - R_0) / R_s) cos(gamma) sech^B(K z / B) / (K D),
///   gamma = m (phi + ln(R / R_0) / tan alpha),   K = m / (R sin alpha),
///   B = K H (1 + 0.4 K H),   D = K H + 1 / (1 + 0.3 K H).
struct SpiralArms {
  double amplitude;  ///< 4 pi G rho_0 H^2.
  int count;
  double winding;     ///< m / tan alpha. The arms trail if it has the sign of the pattern's speed.
  double wavenumber;  ///< K H R.
  double reference_radius;
  double scale_radius;
  double scale_height;

  /// The potential and the pull.
  template <class Real>
  struct Wave {
    Real potential, x, y, z;
  };

  /// `Real` is a double, or several that a CPU takes side by side.
  template <class Real>
  KD_HOST_DEVICE Wave<Real> wave_at(const Real& x, const Real& y, const Real& z) const {
    using std::copysign, std::exp, std::fabs, std::log, std::sqrt;
    const Real r = sqrt(x * x + y * y);
    const Real inverse = 1 / r;
    const Real cos_phi = -x * inverse;
    const Real sin_phi = y * inverse;

    // Turning m times by phi is cheaper than finding phi.
    Real sine = 0;
    Real cosine = 0;
    sine_and_cosine(winding * log(r / reference_radius), sine, cosine);
    for (int turn = 0; turn < count; ++turn) {
      const Real turned = cosine * cos_phi - sine * sin_phi;
      sine = sine * cos_phi + cosine * sin_phi;
      cosine = turned;
    }

    const Real k = wavenumber * inverse;  // K H
    const Real thickness = 1 + 0.4 * k;
    const Real fraction = 1 / (1 + 0.3 * k);
    const Real d = k + fraction;
    const Real u = fabs(z) / (scale_height * thickness);  // K |z| / B
    const Real decay = exp(-2 * u);
    const Real log_cosh = u + log((1 + decay) / 2);
    const Real tanh = (1 - decay) / (1 + decay);
    const Real depth =
        amplitude / (k * d) * exp((reference_radius - r) / scale_radius - k * thickness * log_cosh);

    // The derivatives of ln(depth), by ln R and by z.
    const Real by_radius =
        1 - r / scale_radius +
        k * ((1 + 0.8 * k) * log_cosh - 0.4 * k * u * tanh + (1 - 0.3 * fraction * fraction) / d);
    const Real by_height = -copysign(k * tanh / scale_height, z);
    const Real outward = depth * inverse * (cosine * by_radius - sine * winding);
    const Real around = -depth * inverse * sine * count;
    return {-depth * cosine, around * sin_phi - outward * cos_phi,
            outward * sin_phi + around * cos_phi, depth * cosine * by_height};
  }

  KD_HOST_DEVICE static FieldValue value(Vec3 p, const Wave<double>& wave) {
    if (p.x * p.x + p.y * p.y == 0) return {};
    return {wave.potential, {wave.x, wave.y, wave.z}};
  }

  KD_HOST_DEVICE FieldValue at(Vec3 p) const { return value(p, wave_at(p.x, p.y, p.z)); }
};

}  // namespace kickdrift
