// Agama's expansions as functions of place (Vasiliev 2019), interpolated in the same variables.
#pragma once

#include <memory>

#include "fields/splines.hpp"
#include "io/agama_export.hpp"

namespace kickdrift::fields {

/// A potential's azimuthal harmonics at one R and z, by their m, as in a PotentialTable.
using Harmonics = std::map<int, double>;

class Expansion {
 public:
  virtual ~Expansion() = default;

  /// Adds to each harmonic that it has, anywhere but at the very centre.
  virtual void add_at(double radius, double height, Harmonics& sum) const = 0;

  /// Whether it is the same above and below the plane.
  virtual bool is_mirrored() const = 0;
};

/// Beyond its radii, each harmonic goes on as two powers.
std::unique_ptr<Expansion> expansion_of(const AgamaMultipole& multipole);

/// Beyond its grid, it goes on as the vacuum that fits its edge best.
std::unique_ptr<Expansion> expansion_of(const AgamaCylSpline& spline);

/// The real spherical harmonics of one m, for l from 0 to `degree`, without their cos or sin. Each
/// has a mean square of 1, and is zero for l < |m|.
class Legendre {
 public:
  Legendre(int m, int degree);

  /// At a direction with these two components. The result lasts until the thread's next call.
  const Values& at(double across, double up) const;

 private:
  int order_;
  double first_ = 1;
  Values factors_;  ///< Of the recurrence in l.
};

}  // namespace kickdrift::fields
