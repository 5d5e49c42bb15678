#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/energy.hpp"
#include "kickdrift/particles.hpp"

namespace kickdrift {

struct PlummerModel {};
/// A lowered isothermal sphere (Gieles & Zocchi 2015), of which King's (1966) is one.
struct KingModel {
  double w0 = 0;
  double truncation = 1;  ///< Their g: 0 for Woolley's model, 1 for King's and 2 for Wilson's.
  double omega0 = 0;      ///< The rotation of Einsel & Spurzem (1999), which flattens it.
};
struct UniformModel {};
struct FractalModel {
  double dimension = 0;
};
using Profile = std::variant<PlummerModel, KingModel, UniformModel, FractalModel>;

/// dN/dm proportional to m^-slope, in pieces that join at the breaks.
struct MassFunction {
  std::vector<double> slopes;
  std::vector<double> breaks;  ///< One fewer than `slopes`, ascending, inside the range or not.
  double min = 0;
  double max = 0;
};
MassFunction kroupa(double min, double max);
MassFunction salpeter(double min, double max);

/// A Gaussian in log m, whose `width` is in dex, and above 1 Msun the slope 2.3 (Chabrier 2003).
MassFunction chabrier(double characteristic_mass, double width, double min, double max);

/// A length that is given either in the run's units or in the cluster's Hénon units.
struct ModelLength {
  double value = 0;
  bool in_henon_units = false;
};

enum class Eccentricities { thermal, circular, observed };
enum class Periods { kroupa, sana, field };
enum class Pairing {
  uniform_ratio,  ///< Mass ratios as near to uniform in 0.1 to 1 as the drawn masses allow.
  random,
  equal,     ///< Neighbours in mass.
  observed,  ///< Random for Kroupa's periods, and else a uniform ratio.
};

struct FractionAtMass {
  double mass = 0;  ///< Of the primary.
  double fraction = 0;
};

struct BinaryPopulation {
  double fraction = 0;  ///< Of systems.
  ModelLength min_semi_major_axis;
  ModelLength max_semi_major_axis;
  Eccentricities eccentricities = Eccentricities::thermal;
  Pairing pairing = Pairing::uniform_ratio;

  std::optional<Periods> periods;         ///< In place of the range of semi-major axes.
  double sana_above = 5;                  ///< With those, heavier primaries follow Sana's laws.
  std::vector<FractionAtMass> fractions;  ///< In place of `fraction`. The masses ascend.
  double min_hardness = 0;                ///< The least binding energy, over the cluster's kT.
  double triple_fraction = 0;             ///< The share of the multiples that have a third star.
};

/// One value if its ends are equal.
struct Range {
  double min = 0;
  double max = 0;
};

/// In the run's units. A host has one planet.
struct PlanetPopulation {
  Range fraction;  ///< Of the stars.
  Range mass;
  Range semi_major_axis;
  Range eccentricity;
};

/// Single bodies, added to the stars and distributed like them.
struct Component {
  std::string name;
  std::uint64_t n = 0;
  double mass = 0;
  std::optional<MassFunction> masses;  ///< In place of `mass`.
  bool is_central = false;             ///< Then it is one body, at rest at the centre.
};

/// A size that is set by the tide.
struct Filling {
  double share = 0;                 ///< Of the Jacobi radius,
  bool is_of_tidal_radius = false;  ///< that a King model's edge has, or else the half-mass radius.
  double tidal_strength = 0;        ///< As in analysis/tides.hpp.
};

/// A cluster to generate. Its values have been validated.
struct ClusterModel {
  Profile profile;
  std::uint64_t n = 0;  ///< Stars, without the components.
  std::uint64_t seed = 1;
  double virial_ratio = 0.5;  ///< K / |W|, with binaries as point masses.
  std::optional<MassFunction> imf;
  std::optional<BinaryPopulation> binaries;
  std::optional<PlanetPopulation> planets;
  std::vector<Component> components;

  /// Of the `n` stars. If absent it is what the mass function gave, or 1 for equal masses.
  std::optional<double> total_mass;

  /// In pc; the cluster is then in Msun, pc and km/s. If absent, the whole cluster is scaled to
  /// Hénon's G = M = 1 and E = -1/4, and the masses above count only as ratios.
  std::optional<double> half_mass_radius;
  std::optional<Filling> filling;  ///< In its place.

  double segregation = 0;
  double rotation =
      0;  ///< The share of the orbits that are turned to circle +z, or -z if negative.
  std::optional<double> anisotropy_radius;  ///< In half-mass radii.
  double efficiency = 1;                    ///< The stars' share of the mass. The rest is gas.

  std::uint64_t count() const {
    std::uint64_t sum = n + (planets ? std::llround(planets->fraction.max * n) : 0);
    for (const Component& component : components) sum += component.n;
    return sum;
  }
  bool is_physical() const { return half_mass_radius || filling; }
  double gas_over_stars() const { return 1 / efficiency - 1; }
};

/// What is known of a cluster only once it has been drawn.
struct BirthRecord {
  double gas_mass = 0;
  double gas_scale_radius = 0;
  double spacing = 0;                ///< Of the systems within the half-mass radius.
  std::size_t wide_binaries = 0;     ///< With a semi-major axis over that.
  std::size_t soft_binaries = 0;     ///< That have no orbit as hard as `min_hardness`.
  bool has_unstable_triple = false;  ///< One has no stable pair of orbits, so there are no stars.
  std::size_t homeless_planets = 0;  ///< For which no star is left that can hold them.
  std::vector<std::size_t> cluster_sizes;
};

/// The cluster, with its centre of mass at rest at zero. The same model gives the same stars.
Particles generate_cluster(const ClusterModel& model, const PotentialSum& potentials,
                           BirthRecord* record = nullptr);

}  // namespace kickdrift
