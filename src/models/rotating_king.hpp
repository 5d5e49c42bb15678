#pragma once

#include <array>
#include <vector>

#include "kickdrift/particles.hpp"
#include "models/random.hpp"

namespace kickdrift {

/// The flattened equilibrium of f = (exp(-E) - 1) exp(omega0 L_z) (Lagoute & Longaretti 1996;
/// Einsel & Spurzem 1999), in units of the King radius and of sigma. Its core turns rigidly, and
/// its edge not at all.
class RotatingKing {
 public:
  RotatingKing(double w0, double omega0);

  /// Whether the potential has converged. A model that turns too fast has none.
  bool is_solved() const { return is_solved_; }

  double tidal_radius() const;
  std::vector<PhasePoint> draw(std::size_t n, Random& random) const;

 private:
  /// A hemisphere is cut into this many zones of equal solid angle, from the equator up.
  static constexpr std::size_t zones = 32;
  using Zones = std::array<double, zones>;

  double radius_of(double shell) const;
  void march_outwards(const std::vector<Zones>& flattening);
  std::vector<Zones> higher_multipoles() const;

  double w0_;
  double omega0_;
  bool is_solved_ = false;
  std::vector<Zones> depth_;    ///< W, for each shell.
  std::vector<Zones> density_;  ///< Over the central one.
};

}  // namespace kickdrift
