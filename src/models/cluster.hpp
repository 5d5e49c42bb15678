#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/energy.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

struct PlummerModel {};
struct KingModel {
  double w0 = 0;
};
struct UniformModel {};
using Profile = std::variant<PlummerModel, KingModel, UniformModel>;

/// dN/dm proportional to m^-slope, in pieces that join at the breaks.
struct MassFunction {
  std::vector<double> slopes;
  std::vector<double> breaks;  ///< One fewer than `slopes`, ascending, inside the range or not.
  double min = 0;
  double max = 0;
};
MassFunction kroupa(double min, double max);
MassFunction salpeter(double min, double max);

/// A length that is given either in the run's units or in the cluster's Hénon units.
struct ModelLength {
  double value = 0;
  bool in_henon_units = false;
};

enum class Eccentricities { thermal, circular };
enum class Pairing {
  uniform_ratio,  ///< Mass ratios as near to uniform in 0.1 to 1 as the drawn masses allow.
  random,
  equal,  ///< Neighbours in mass.
};

struct BinaryPopulation {
  double fraction = 0;  ///< Of systems.
  ModelLength min_semi_major_axis;
  ModelLength max_semi_major_axis;
  Eccentricities eccentricities = Eccentricities::thermal;
  Pairing pairing = Pairing::uniform_ratio;
};

/// Single bodies of one mass, added to the stars and distributed like them.
struct Component {
  std::string name;
  std::uint64_t n = 0;
  double mass = 0;
};

/// A cluster to generate. Its values have been validated.
struct ClusterModel {
  Profile profile;
  std::uint64_t n = 0;  ///< Stars, without the components.
  std::uint64_t seed = 1;
  double virial_ratio = 0.5;  ///< K / |W|, with binaries as point masses.
  std::optional<MassFunction> imf;
  std::optional<BinaryPopulation> binaries;
  std::vector<Component> components;

  /// Of the `n` stars. If absent it is what the mass function gave, or 1 for equal masses.
  std::optional<double> total_mass;

  /// In pc; the cluster is then in Msun, pc and km/s. If absent, the whole cluster is scaled to
  /// Hénon's G = M = 1 and E = -1/4, and the masses above count only as ratios.
  std::optional<double> half_mass_radius;
};

/// The cluster, with its centre of mass at rest at zero. The same model gives the same stars.
Particles generate_cluster(const ClusterModel& model, const PotentialSum& potentials);

}  // namespace kickdrift
