#pragma once

#include <cmath>

#include "core/potentials.hpp"

namespace kickdrift {

/// Two numbers side by side. A CPU's compiler does not find these vectors by itself, and they halve
/// the cost of a harmonic.
#ifdef __CUDA_ARCH__
struct DoublePair {
  double first, second;

  __device__ double operator[](int k) const { return k == 0 ? first : second; }
  __device__ DoublePair operator+(DoublePair b) const {
    return {first + b.first, second + b.second};
  }
  __device__ DoublePair operator*(DoublePair b) const {
    return {first * b.first, second * b.second};
  }
  __device__ friend DoublePair operator*(double a, DoublePair b) { return DoublePair{a, a} * b; }
};
#else
using DoublePair = double __attribute__((vector_size(2 * sizeof(double))));
#endif

KD_HOST_DEVICE inline DoublePair two_from(const double* numbers) {
  return DoublePair{numbers[0], numbers[1]};
}

/// The six quintic B-splines that are not zero in a cell of an even grid, and their slopes.
struct SplineWeights {
  static constexpr int count = 6;

  /// `t` runs from 0 to 1 across the cell.
  KD_HOST_DEVICE explicit SplineWeights(double t) {
    for (int side = 0; side < 2; ++side) {
      const double x = side == 0 ? t : 1 - t;
      const double sign = side == 0 ? 1.0 / 24 : -1.0 / 24;
      const int outer = side == 0 ? 5 : 0;
      const int middle = side == 0 ? 4 : 1;
      const int inner = side == 0 ? 3 : 2;
      const double x4 = (x * x) * (x * x);
      value[outer] = x4 * x * (1.0 / 120);
      slope[outer] = x4 * sign;
      value[middle] = (0.2 + x * (1 + x * (2 + x * (2 + x * (1 - x))))) * (1.0 / 24);
      slope[middle] = (1 + x * (4 + x * (6 + x * (4 - 5 * x)))) * sign;
      value[inner] = (2.6 + x * (5 + x * (2 + x * (x * (x - 2) - 2)))) * (1.0 / 12);
      slope[inner] = (10 + x * (8 + x * (x * (10 * x - 16) - 12))) * sign;
    }
  }

  double value[count];  // The GPU has no std::array.
  double slope[count];
};

/// Nodes at even steps of asinh(x / scale): evenly spaced near zero, and logarithmically far out.
struct TableAxis {
  double scale = 1;
  double step = 1;
  int zero = 0;  ///< The node that lies at x = 0.
  int nodes = 0;

  double node(int index) const { return scale * std::sinh(step * (index - zero)); }

  /// A spline has two more at each end.
  KD_HOST_DEVICE int coefficients() const { return nodes + 4; }

  struct Place {
    int cell;
    double fraction;
    double cells_per_length;
  };

  KD_HOST_DEVICE Place locate(double x) const {
    const double root = std::sqrt(x * x + scale * scale);
    const double index =
        zero + std::copysign(std::log((std::fabs(x) + root) * (1 / scale)), x) * (1 / step);
    const int cell = index < nodes - 2 ? static_cast<int>(index) : nodes - 2;
    return {cell, index - cell, 1 / (step * root)};
  }
};

/// Any potential, as a sum of azimuthal harmonics, each a quintic spline in R and z:
///
///   Phi = sum of Phi_m(R, z) x { cos(m phi) for m >= 0, sin(-m phi) for m < 0 },
///
/// with phi from +x toward +y. The pull is its exact gradient, and has three continuous
/// derivatives. From `outer_radius` to twice that, it blends into the potential of a point mass.
struct PotentialTable {
  /// Each harmonic's m, and then its coefficients with z running fastest. |m| never falls.
  Numbers numbers;
  TableAxis radial;
  TableAxis vertical;  ///< If it has no nodes below the plane, the potential is mirrored in that.
  int first = 0;       ///< The harmonics that this term sums.
  int end = 0;
  double outer_radius = 0;
  double far_gm = 0;
  double far_potential = 0;  ///< At infinity.

  KD_HOST_DEVICE std::size_t harmonic_size() const {
    return 1 + static_cast<std::size_t>(radial.coefficients()) * vertical.coefficients();
  }

  [[gnu::noinline]] KD_HOST_DEVICE FieldValue at(Vec3 p) const {
    const double r2 = norm_squared(p);
    if (r2 <= outer_radius * outer_radius) return spline_at(p);
    const double r = std::sqrt(r2);
    const FieldValue far{far_potential - far_gm / r, (-far_gm / (r2 * r)) * p};
    const double x = r / outer_radius - 1;
    if (!(x < 1)) return far;
    const FieldValue near = spline_at(p);
    const double weight = x * x * x * x * (35 + x * (-84 + x * (70 - 20 * x)));
    const double rise = x * (1 - x);
    const double slope = 140 * rise * rise * rise / outer_radius;
    const double gap = far.potential - near.potential;
    return {near.potential + weight * gap, near.acceleration +
                                               weight * (far.acceleration - near.acceleration) -
                                               (slope * gap / r) * p};
  }

  /// Within the grid, which reaches twice the outer radius.
  KD_HOST_DEVICE FieldValue spline_at(Vec3 p) const {
    const double radius = std::sqrt(p.x * p.x + p.y * p.y);
    const double inverse = radius > 0 ? 1 / radius : 0;
    const double cos_phi = radius > 0 ? p.x * inverse : 1;
    const double sin_phi = p.y * inverse;
    const bool is_mirrored = vertical.zero == 0;
    const TableAxis::Place across = radial.locate(radius);
    const TableAxis::Place up = vertical.locate(is_mirrored ? std::fabs(p.z) : p.z);
    const SplineWeights u(across.fraction);
    const SplineWeights v(up.fraction);
    const std::size_t row = vertical.coefficients();

    double potential = 0;
    Vec3 gradient;  // Along R, round the axis, and along z.
    double cosine = 1;
    double sine = 0;
    for (int harmonic = first, turns = 0; harmonic < end; ++harmonic) {
      const double* block = numbers.data + harmonic * harmonic_size();
      const double m = *block;
      for (; turns < std::fabs(m); ++turns) {
        const double turned = cosine * cos_phi - sine * sin_phi;
        sine = sine * cos_phi + cosine * sin_phi;
        cosine = turned;
      }
      const Vec3 sum = weighted(block + 1 + across.cell * row + up.cell, row, u, v);
      const double by_radius = sum.y * across.cells_per_length;
      const double wave = m < 0 ? sine : cosine;
      const double turning = -m * (m < 0 ? cosine : sine);
      potential += wave * sum.x;
      gradient.z += wave * sum.z;
      // On the axis, only the first harmonic pulls sideways.
      if (radius == 0 && turns != 1) continue;
      gradient.x += wave * by_radius;
      gradient.y += turning * (radius > 0 ? sum.x * inverse : by_radius);
    }
    const double side = !is_mirrored || p.z > 0 ? 1 : p.z < 0 ? -1 : 0;
    return {
        potential,
        {gradient.y * sin_phi - gradient.x * cos_phi, -gradient.x * sin_phi - gradient.y * cos_phi,
         -side * up.cells_per_length * gradient.z}};
  }

  /// One harmonic's value, and its slopes by the two indices.
  KD_HOST_DEVICE static Vec3 weighted(const double* corner, std::size_t row, const SplineWeights& u,
                                      const SplineWeights& v) {
    DoublePair value{};
    DoublePair by_row{};
    DoublePair by_column{};
    for (int j = 0; j < SplineWeights::count; j += 2) {
      DoublePair values = u.value[0] * two_from(corner + j);
      DoublePair slopes = u.slope[0] * two_from(corner + j);
      for (int i = 1; i < SplineWeights::count; ++i) {
        const DoublePair coefficients = two_from(corner + i * row + j);
        values = values + u.value[i] * coefficients;
        slopes = slopes + u.slope[i] * coefficients;
      }
      value = value + two_from(v.value + j) * values;
      by_row = by_row + two_from(v.value + j) * slopes;
      by_column = by_column + two_from(v.slope + j) * values;
    }
    return {value[0] + value[1], by_row[0] + by_row[1], by_column[0] + by_column[1]};
  }
};

}  // namespace kickdrift
