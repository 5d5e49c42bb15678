#pragma once

#include <cmath>
#include <cstddef>

#include "core/incomplete_gamma.hpp"
#include "kickdrift/vec3.hpp"

// External potentials, each centred on zero. One has a `potential` and an `acceleration`, or gives
// both `at` a place. `gm` is G times a mass. Where the pull at the centre has no direction it is
// zero, so a frame at rest there stays at rest.
namespace kickdrift {

struct FieldValue {
  double potential = 0;
  Vec3 acceleration;
  double rate = 0;  ///< d Phi / dt, at a fixed place in the potential's own frame.
};

/// An array that a potential reads and its `Gravity` owns. A GPU's back end points its own copy of
/// the potential at the card's memory.
struct Numbers {
  const double* data = nullptr;
  std::size_t size = 0;
};

/// An isotropic oscillator, which is also the inside of a uniform sphere.
struct Harmonic {
  double omega;

  KD_HOST_DEVICE double potential(Vec3 p) const { return omega * omega * norm_squared(p) / 2; }
  KD_HOST_DEVICE Vec3 acceleration(Vec3 p) const { return -(omega * omega) * p; }
};

/// Plummer (1911) sphere. With no scale radius it is a point mass.
struct Plummer {
  double gm;
  double scale_radius;

  KD_HOST_DEVICE double potential(Vec3 p) const {
    return -gm / std::sqrt(norm_squared(p) + scale_radius * scale_radius);
  }
  KD_HOST_DEVICE Vec3 acceleration(Vec3 p) const {
    const double s2 = norm_squared(p) + scale_radius * scale_radius;
    if (s2 == 0) return {};
    return (-gm / (s2 * std::sqrt(s2))) * p;
  }
};

/// Hernquist (1990) sphere.
struct Hernquist {
  double gm;
  double scale_radius;

  KD_HOST_DEVICE double potential(Vec3 p) const { return -gm / (norm(p) + scale_radius); }
  KD_HOST_DEVICE Vec3 acceleration(Vec3 p) const {
    const double r = norm(p);
    if (r == 0) return {};
    return (-gm / (r * (r + scale_radius) * (r + scale_radius))) * p;
  }
};

/// Navarro, Frenk & White (1996) halo. Its mass parameter is 4 pi rho_0 a^3.
struct Nfw {
  double gm;
  double scale_radius;

  KD_HOST_DEVICE double potential(Vec3 p) const {
    const double r = norm(p);
    return r == 0 ? -gm / scale_radius : -gm * std::log1p(r / scale_radius) / r;
  }
  KD_HOST_DEVICE Vec3 acceleration(Vec3 p) const {
    const double r = norm(p);
    if (r == 0) return {};
    const double x = r / scale_radius;
    return (-gm * (std::log1p(x) - x / (1 + x)) / (r * r * r)) * p;
  }
};

/// Miyamoto & Nagai (1975) disc, in the plane z = 0.
struct MiyamotoNagai {
  double gm;
  double scale_radius;
  double scale_height;

  KD_HOST_DEVICE double potential(Vec3 p) const {
    const double reach = scale_radius + std::sqrt(p.z * p.z + scale_height * scale_height);
    return -gm / std::sqrt(p.x * p.x + p.y * p.y + reach * reach);
  }
  KD_HOST_DEVICE Vec3 acceleration(Vec3 p) const {
    const double height = std::sqrt(p.z * p.z + scale_height * scale_height);
    const double reach = scale_radius + height;
    const double s2 = p.x * p.x + p.y * p.y + reach * reach;
    return (-gm / (s2 * std::sqrt(s2))) * Vec3{p.x, p.y, p.z * reach / height};
  }
};

/// A halo with a flat rotation curve (Binney & Tremaine 2008, eq. 2.71).
struct Logarithmic {
  double circular_velocity;
  double core_radius;
  double flattening;

  KD_HOST_DEVICE double potential(Vec3 p) const {
    return circular_velocity * circular_velocity / 2 * std::log(radius_squared(p));
  }
  KD_HOST_DEVICE Vec3 acceleration(Vec3 p) const {
    const double s2 = radius_squared(p);
    if (s2 == 0) return {};
    return (-circular_velocity * circular_velocity / s2) *
           Vec3{p.x, p.y, p.z / (flattening * flattening)};
  }
  KD_HOST_DEVICE double radius_squared(Vec3 p) const {
    return core_radius * core_radius + norm_squared({p.x, p.y, p.z / flattening});
  }
};

/// The bulge of Bovy (2015), with a density proportional to r^-1.8 exp(-(r / cutoff_radius)^2).
struct CutoffBulge {
  double gm;
  double cutoff_radius;

  static constexpr double gamma_06 = 1.4891922488128171;  // Gamma((3 - 1.8) / 2)
  static constexpr double gamma_01 = 9.5135076986687318;  // Gamma((2 - 1.8) / 2)

  KD_HOST_DEVICE double potential(Vec3 p) const {
    const double r = norm(p) / cutoff_radius;
    const double inside = r == 0 ? 0 : lower_gamma(0.6, r * r, gamma_06) / r;
    const double outside = gamma_01 - (r == 0 ? 0 : lower_gamma(0.1, r * r, gamma_01));
    return -gm / (gamma_06 * cutoff_radius) * (inside + outside);
  }
  KD_HOST_DEVICE Vec3 acceleration(Vec3 p) const {
    const double r2 = norm_squared(p);
    if (r2 == 0) return {};
    const double enclosed = lower_gamma(0.6, r2 / (cutoff_radius * cutoff_radius), gamma_06);
    return (-gm / gamma_06 * enclosed / (r2 * std::sqrt(r2))) * p;
  }
};

struct SymmetricTensor {
  Vec3 diagonal;
  Vec3 across;  ///< xy, xz and yz.

  KD_HOST_DEVICE Vec3 times(Vec3 p) const {
    return {diagonal.x * p.x + across.x * p.y + across.y * p.z,
            across.x * p.x + diagonal.y * p.y + across.z * p.z,
            across.y * p.x + across.z * p.y + diagonal.z * p.z};
  }
};

/// The pull T x, where T is minus the Hessian of a galaxy's potential.
struct LinearTide {
  SymmetricTensor tensor;
  SymmetricTensor rate;

  KD_HOST_DEVICE FieldValue at(Vec3 offset) const {
    const Vec3 pull = tensor.times(offset);
    return {-dot(offset, pull) / 2, pull, -dot(offset, rate.times(offset)) / 2};
  }
};

/// What a frame that is itself accelerated adds.
struct UniformPull {
  Vec3 pull;
  Vec3 rate;

  KD_HOST_DEVICE FieldValue at(Vec3 p) const { return {-dot(pull, p), pull, -dot(rate, p)}; }
};

}  // namespace kickdrift
