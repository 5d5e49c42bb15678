#pragma once

#include <vector>

#include "core/interpolate.hpp"
#include "kickdrift/particles.hpp"
#include "models/cluster.hpp"
#include "models/random.hpp"

// Each profile draws `n` points in units of its own. generate_cluster scales them.
namespace kickdrift {

std::vector<PhasePoint> draw_points(PlummerModel model, std::size_t n, Random& random);
std::vector<PhasePoint> draw_points(KingModel model, std::size_t n, Random& random);
std::vector<PhasePoint> draw_points(UniformModel model, std::size_t n, Random& random);
std::vector<PhasePoint> draw_points(FractalModel model, std::size_t n, Random& random);

/// Over the scale radius: 1 / sqrt(2^(2/3) - 1).
inline constexpr double plummer_half_mass_radius = 1.3047660265041066;

/// One radius of a sphere with G M = 1, in the unit of length of its points.
struct MassShell {
  double radius;
  double density;
  double mass;   ///< Inside it.
  double depth;  ///< Minus the potential, up to a constant.
};

/// Outwards, to where the density ends.
std::vector<MassShell> shells_of(PlummerModel model);
std::vector<MassShell> shells_of(KingModel model);

inline double half_mass_radius_of(const std::vector<MassShell>& shells) {
  return interpolate(shells, &MassShell::mass, &MassShell::radius, 0.5);
}

}  // namespace kickdrift
