// The kinds of [[field]] that are features of a disc: its bar, its arms and its gas.
#include <cmath>
#include <numbers>

#include "scenario/field_kinds.hpp"

namespace kickdrift {
namespace {

double radians(const Section& term, std::string_view name, double min, double max) {
  return term.degrees(name, min, max) * std::numbers::pi / 180;
}

Amount read_reference_radius(Section& term) {
  if (term.units().physical) term.fallback("reference_radius", {"8 kpc"});
  return term.positive("reference_radius", measures::length);
}

}  // namespace

StatedTurning::StatedTurning(const Section& term)
    : angle(radians(term, "angle", -360, 360)),
      speed(term.quantity("pattern_speed", measures::frequency)) {}

TermLaw StatedTurning::turn(const FieldTerm& term, const UnitSystem& units) const {
  return {term, angle, speed.in(units)};
}

/// Dehnen's strength is the bar's greatest radial pull over the galaxy's, at the reference radius.
StatedTerms read_bar(Section& term, FieldSources& /*sources*/) {
  term.fallback("angle", {"25 deg"}).fallback("strength", {0.01});
  if (term.units().physical) term.fallback("circular_velocity", {"220 km/s"});
  const StatedTurning turning(term);
  const Amount radius = term.positive("radius", measures::length);
  const double strength = term.number_between("strength", 0, 1);
  const Amount reference = read_reference_radius(term);
  const Amount speed = term.positive("circular_velocity", measures::velocity);
  return [=](const UnitSystem& units) {
    const double amplitude = strength * std::pow(speed.in(units), 2) / 3 *
                             std::pow(reference.in(units) / radius.in(units), 3);
    return std::vector{turning.turn({Bar{amplitude, radius.in(units)}, Role::ripple}, units)};
  };
}

StatedTerms read_spiral_arms(Section& term, FieldSources& /*sources*/) {
  term.fallback("angle", {"0 deg"})
      .fallback("arms", {std::int64_t{2}})
      .fallback("shape", {"sinusoidal"});
  const StatedTurning turning(term);
  const auto arms = static_cast<int>(term.integer("arms", 1, 16));
  const double pitch = radians(term, "pitch_angle", 1, 89);
  const Amount density = term.positive("density", measures::density);
  const Amount reference = read_reference_radius(term);
  const Amount length = term.positive("scale_radius", measures::length);
  const Amount height = term.positive("scale_height", measures::length);
  constexpr double pi = std::numbers::pi;
  const std::vector<double> harmonics = term.choice("shape", {"sinusoidal", "concentrated"}) == 0
                                            ? std::vector{1.0}
                                            : std::vector{8 / (3 * pi), 0.5, 8 / (15 * pi)};
  return [=](const UnitSystem& units) {
    const int sense = turning.speed.in(units) < 0 ? -1 : 1;
    std::vector<TermLaw> laws;
    const double h = height.in(units);
    const double amplitude =
        4 * pi * units.run.gravitational_constant() * h * h * density.in(units);
    int count = 0;
    for (const double weight : harmonics) {
      count += arms;
      const SpiralArms wave{weight * amplitude,
                            count,
                            sense * count / std::tan(pitch),
                            count * h / std::sin(pitch),
                            reference.in(units),
                            length.in(units),
                            h};
      laws.push_back(turning.turn({wave, Role::ripple}, units));
    }
    return laws;
  };
}

StatedTerms read_gas(Section& term, FieldSources& /*sources*/) {
  const Amount mass = term.positive("mass", measures::mass);
  const Amount radius = term.positive("scale_radius", measures::length);
  const bool leaves = term.has("leaves_at") || term.has("timescale");
  const Amount leaves_at = leaves ? term.quantity("leaves_at", measures::time) : Amount();
  const Amount timescale = leaves ? term.not_negative("timescale", measures::time) : Amount();
  return [=](const UnitSystem& units) {
    TermLaw law{{Plummer{units.run.gravitational_constant() * mass.in(units), radius.in(units)},
                 Role::gas}};
    if (leaves) {
      law.decay = {units.run.from_clock(leaves_at.in(units)),
                   units.run.from_clock(timescale.in(units))};
    }
    return std::vector{law};
  };
}

std::function<fields::CloudPopulation(const UnitSystem&)> read_clouds(Section& term,
                                                                      const Value* cluster_seed) {
  constexpr double typical_mass = 1e5;
  term.fallback("density", {"0.03 Msun/pc3"})
      .fallback("scale_radius", {"3 kpc"})
      .fallback("min_mass", {"1e4 Msun"})
      .fallback("max_mass", {"1e6 Msun"})
      .fallback("slope", {1.7})
      .fallback("dispersion", {"6 km/s"})
      .fallback("cloud_radius", {"7 pc"})
      .fallback("seed", cluster_seed != nullptr ? *cluster_seed : Value{std::int64_t{1}});
  const Amount density = term.positive("density", measures::density);
  const Amount reference = read_reference_radius(term);
  const Amount length = term.positive("scale_radius", measures::length);
  const Amount least = term.positive("min_mass", measures::mass);
  const Amount most = term.positive("max_mass", measures::mass);
  const double slope = term.number_between("slope", -5, 5);
  const Amount dispersion = term.positive("dispersion", measures::velocity);
  const Amount radius = term.positive("cloud_radius", measures::length);
  const std::uint64_t seed = term.integer("seed", 0, INT64_MAX);
  return [=](const UnitSystem& units) {
    const fields::CloudPopulation clouds{density.in(units),
                                         reference.in(units),
                                         length.in(units),
                                         least.in(units),
                                         most.in(units),
                                         slope,
                                         dispersion.in(units),
                                         radius.in(units) / std::sqrt(typical_mass),
                                         seed};
    if (clouds.max_mass < clouds.min_mass || clouds.max_mass > 1e8 * clouds.min_mass) {
      most.refuse("must be from min_mass to 1e8 times that");
    }
    if (8 * clouds.scale_radius < clouds.reference_radius) {
      length.refuse(
          "must be an eighth of reference_radius or more: it is the disc's, and cloud_radius a "
          "cloud's");
    }
    if (MolecularCloud::reach * clouds.radius_per_root_mass * std::sqrt(clouds.max_mass) >
        clouds.reference_radius) {
      radius.refuse("a cloud of max_mass would then pull from farther than reference_radius");
    }
    return clouds;
  };
}

}  // namespace kickdrift
