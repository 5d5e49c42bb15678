#include "models/cluster.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "analysis/averages.hpp"
#include "analysis/binaries.hpp"
#include "analysis/density_centre.hpp"
#include "analysis/diagnostics.hpp"
#include "analysis/radii.hpp"
#include "analysis/tides.hpp"
#include "core/constants.hpp"
#include "core/henon_units.hpp"
#include "models/binary_orbits.hpp"
#include "models/king.hpp"
#include "models/mass_function.hpp"
#include "models/pairing.hpp"
#include "models/places.hpp"
#include "models/planets.hpp"
#include "models/profiles.hpp"

namespace kickdrift {
namespace {

constexpr double size_tolerance = 1e-3;
constexpr int most_resizings = 8;

void scale_to_total(std::vector<double>& masses, double total) {
  const long double sum = std::accumulate(masses.begin(), masses.end(), 0.0L);
  for (double& mass : masses) mass = static_cast<double>(mass / sum * total);
}

struct Masses {
  std::vector<double> of_row;  ///< The pairs, the third stars, the single ones, the components.
  Pairs pairs;
  std::optional<std::size_t> central_system;  ///< Counted with each multiple as one.

  std::size_t companions() const { return pairs.count + pairs.with_third.size(); }
};

Masses draw_all_masses(const ClusterModel& model) {
  Random random(model.seed, Random::Stream::masses);
  Masses drawn;
  std::vector<double>& masses = drawn.of_row;
  masses = model.imf ? draw_masses(*model.imf, model.n, random) : std::vector<double>(model.n, 1);
  if (!model.imf) scale_to_total(masses, model.total_mass.value_or(1));
  if (model.imf && model.total_mass) tilt_to_total(masses, *model.imf, *model.total_mass);
  if (model.binaries) drawn.pairs = form_multiples(masses, *model.binaries, random);

  Random for_components(model.seed, Random::Stream::components);
  for (const Component& component : model.components) {
    if (component.is_central) drawn.central_system = masses.size() - drawn.companions();
    const std::vector<double> added =
        component.masses ? draw_masses(*component.masses, component.n, for_components)
                         : std::vector<double>(component.n, component.mass);
    masses.insert(masses.end(), added.begin(), added.end());
  }
  if (!model.is_physical()) scale_to_total(masses, 1);
  return drawn;
}

/// The multiples as point masses and then the rest, with the centre of mass at rest at zero. A
/// central body is there too, and has no mass yet.
Particles draw_systems(const ClusterModel& model, const Masses& drawn) {
  const std::vector<double>& rows = drawn.of_row;
  std::vector<double> masses(rows.size() - drawn.companions());
  for (std::size_t k = 0; k < masses.size(); ++k) {
    masses[k] =
        k < drawn.pairs.count ? rows[2 * k] + rows[2 * k + 1] : rows[k + drawn.companions()];
  }
  std::size_t third = 2 * drawn.pairs.count;
  for (const std::size_t k : drawn.pairs.with_third) masses[k] += rows[third++];
  const auto central = drawn.central_system;
  const double central_mass = central ? std::exchange(masses[*central], 0) : 0;
  const std::vector<PhasePoint> points = draw_places(model, masses, central_mass);
  Particles systems;
  for (std::size_t k = 0; k < points.size(); ++k) {
    systems.add(masses[k], points[k].position, points[k].velocity);
  }
  const PhasePoint centre = centre_of_mass(systems);
  for (Vec3& position : systems.position) position -= centre.position;
  for (Vec3& velocity : systems.velocity) velocity -= centre.velocity;
  if (central) systems.position[*central] = systems.velocity[*central] = {};
  return systems;
}

double half_mass_radius(const Particles& systems) {
  const Core core = find_core(systems, Neighbours(systems));
  return MassProfile(systems.position, systems.mass, core.centre.position).lagrangian_radius(0.5);
}

/// The factor that gives a physical cluster its size. `radius` is its half-mass radius as drawn.
double physical_stretch(const ClusterModel& model, double mass, double radius) {
  if (!model.filling) return model.half_mass_radius.value() / radius;
  const Filling& filling = *model.filling;
  if (filling.is_of_tidal_radius) radius = tidal_radius_of(std::get<KingModel>(model.profile));
  return filling.share * jacobi_radius(constants::gravity * mass, filling.tidal_strength) / radius;
}

/// Minus the sum of m r . a, for the pull of a Plummer cloud with G = 1.
double virial_in_gas(const Particles& systems, const Plummer& gas) {
  long double sum = 0;
  for (std::size_t k = 0; k < systems.size(); ++k) {
    sum -= systems.mass[k] * dot(systems.position[k], gas.acceleration(systems.position[k]));
  }
  return static_cast<double>(sum);
}

/// Gives the systems their size and virial ratio, and returns Hénon's unit of length. `radius` is
/// their half-mass radius, before and after, and `binding` their -W with G = 1.
double scale_systems(Particles& systems, double& radius, double binding, const ClusterModel& model,
                     double gravitational_constant) {
  const double mass = total_mass(systems);
  if (count_massive(systems) < 2) {
    radius = model.is_physical() ? physical_stretch(model, mass, 1) : 1;
    return radius;
  }
  const double henon_length =
      mass * mass / (4 * henon_depth(model.virial_ratio * binding, binding));
  const double stretch =
      model.is_physical() ? physical_stretch(model, mass, radius) : 1 / henon_length;
  const double virial = binding + virial_in_gas(systems, {mass * model.gas_over_stars(),
                                                          radius / plummer_half_mass_radius});
  const double wanted_energy = model.virial_ratio * gravitational_constant * virial / stretch;
  const double speed_up = std::sqrt(wanted_energy / kinetic_energy(systems));
  for (Vec3& position : systems.position) position = stretch * position;
  for (Vec3& velocity : systems.velocity) velocity = speed_up * velocity;
  radius *= stretch;
  return stretch * henon_length;
}

/// The stars of the multiples, which are the first of the `systems`. It writes the widest orbit
/// that a planet of each can have to `room`.
Particles resolve_multiples(const ClusterModel& model, const Masses& drawn,
                            const Particles& systems, const BinarySetting& setting,
                            std::span<double> room, BirthRecord& birth) {
  const std::vector<double>& masses = drawn.of_row;
  const double g = setting.gravitational_constant;
  Particles stars;
  Particles thirds;
  Random random(model.seed, Random::Stream::binaries);
  for (std::size_t k = 0; k < drawn.pairs.count; ++k) {
    const double primary = masses[2 * k];
    const double secondary = masses[2 * k + 1];
    const double pair = primary + secondary;
    PhasePoint centre{systems.position[k], systems.velocity[k]};
    TripleElements orbits;
    if (std::ranges::binary_search(drawn.pairs.with_third, k)) {
      const std::size_t row = 2 * drawn.pairs.count + thirds.size();
      const auto triple =
          draw_triple(*model.binaries, primary, secondary, masses[row], setting, random);
      birth.has_unstable_triple = !triple;
      if (!triple) return {};
      orbits = *triple;
      const PhasePoint outer = draw_orbit(orbits.outer, g * systems.mass[k], random);
      add_member(thirds, masses[row], centre, pair / systems.mass[k], outer);
      centre.position -= masses[row] / systems.mass[k] * outer.position;
      centre.velocity -= masses[row] / systems.mass[k] * outer.velocity;
      room[row] = widest_stable_orbit(masses[row], pair, orbits.outer.semi_major_axis,
                                      orbits.outer.eccentricity);
    } else {
      orbits.inner = draw_elements(*model.binaries, primary, secondary, setting, random);
    }
    const auto [a, e] = orbits.inner;
    birth.soft_binaries += std::isnan(a) ? 1 : 0;
    const double widest = std::fmax(a, orbits.outer.semi_major_axis);
    birth.wide_binaries += systems.size() > 1 && widest > birth.spacing ? 1 : 0;
    const PhasePoint orbit = draw_orbit(orbits.inner, g * pair, random);
    add_member(stars, primary, centre, -secondary / pair, orbit);
    add_member(stars, secondary, centre, primary / pair, orbit);
    room[2 * k] = widest_stable_orbit(primary, secondary, a, e);
    room[2 * k + 1] = widest_stable_orbit(secondary, primary, a, e);
  }
  for (std::size_t k = 0; k < thirds.size(); ++k) {
    stars.add(thirds.mass[k], thirds.position[k], thirds.velocity[k]);
    stars.position_low.push_back(thirds.position_low[k]);
  }
  return stars;
}

void tag_components(Particles& stars, const ClusterModel& model) {
  if (model.components.empty()) return;
  stars.component.assign(model.n, 0);
  stars.component_names = {"stars"};
  for (const Component& component : model.components) {
    stars.component.insert(stars.component.end(), component.n, stars.component_names.size());
    stars.component_names.push_back(component.name);
  }
}

/// Scales the systems, and gives the binaries their orbits. The arguments are as above.
Particles build_stars(const ClusterModel& model, const Masses& drawn, Particles systems,
                      double radius, double binding, BirthRecord& birth) {
  const double g = model.is_physical() ? constants::gravity : 1;
  const double henon_length = scale_systems(systems, radius, binding, model, g);

  const auto count = static_cast<double>(systems.size());
  const BinarySetting setting{g, henon_length, 2 * kinetic_energy(systems) / (3 * count)};
  birth = {.gas_mass = total_mass(systems) * model.gas_over_stars(),
           .gas_scale_radius = radius / plummer_half_mass_radius,
           .spacing = radius * std::cbrt(8 * std::numbers::pi / (3 * count))};
  std::vector<double> room(model.n, HUGE_VAL);
  Particles stars = resolve_multiples(model, drawn, systems, setting, room, birth);
  if (birth.has_unstable_triple) return {};
  for (std::size_t k = drawn.pairs.count; k < systems.size(); ++k) {
    stars.add(systems.mass[k], systems.position[k], systems.velocity[k]);
  }
  if (drawn.pairs.count > 0) stars.position_low.resize(stars.size());
  tag_components(stars, model);
  if (model.planets) {
    for (std::size_t row = 0; row < model.n; ++row) {
      if (stars.mass[row] <= model.planets->mass.max) room[row] = 0;
    }
    birth.homeless_planets = add_planets(stars, model, room, g);
  }
  return stars;
}

/// The half-mass radius that a run will report of a physical cluster, over the one it was given.
double size_error(const Particles& stars, const BirthRecord& birth) {
  std::vector<double> potential = estimate_potentials(stars);
  for (double& each : potential) each *= constants::gravity;
  Gravity gravity{.constant = constants::gravity};
  if (birth.gas_mass > 0) {
    gravity.field.emplace_back(Plummer{constants::gravity * birth.gas_mass, birth.gas_scale_radius},
                               Role::gas);
  }
  return measure(stars, potential, gravity).half_mass_radius /
         (birth.gas_scale_radius * plummer_half_mass_radius);
}

}  // namespace

Particles generate_cluster(const ClusterModel& model, const PotentialSum& potentials,
                           BirthRecord* record) {
  const Masses drawn = draw_all_masses(model);
  Particles systems = draw_systems(model, drawn);
  const bool needs_radius = model.is_physical() || model.efficiency < 1 || drawn.pairs.count > 0;
  double radius = needs_radius && count_massive(systems) > 1 ? half_mass_radius(systems) : 1;
  if (const auto central = drawn.central_system)
    systems.mass[*central] = drawn.of_row[*central + drawn.companions()];
  const bool is_cluster = count_massive(systems) > 1;
  const double binding = is_cluster ? -potential_energy(systems, potentials(systems)) : 0;

  BirthRecord birth;
  Particles stars = build_stars(model, drawn, systems, radius, binding, birth);
  // A fractal's density centre moves from clump to clump with the pairs that count as one body, and
  // which do depends on the size.
  if (std::holds_alternative<FractalModel>(model.profile) && model.is_physical() && is_cluster) {
    for (int tries = 0; tries < most_resizings && stars.size() > 0; ++tries) {
      const double error = size_error(stars, birth);
      // A star with most of the mass leaves no radius to measure.
      if (std::abs(error - 1) < size_tolerance || !(error > 0.1)) break;
      radius *= error;
      stars = build_stars(model, drawn, systems, radius, binding, birth);
    }
  }
  if (record != nullptr) *record = birth;
  return stars;
}

}  // namespace kickdrift
