#include <algorithm>
#include <cmath>

#include "core/flat.hpp"
#include "core/version.hpp"
#include "io/hdf5.hpp"
#include "io/particle_group.hpp"
#include "io/publish.hpp"
#include "io/restart_group.hpp"
#include "io/snapshot.hpp"
#include "io/stellar_group.hpp"

namespace kickdrift {
namespace {

using hdf5::Node;

/// A unit-free file declares 1 pc, 1 Msun and the velocity that makes G = 1, because yt and pynbody
/// insist on physical units.
double velocity_unit_in_km_per_s(RunUnits units) {
  return units.physical ? 1 : std::sqrt(constants::gravity);
}

struct Powers {
  double length = 0;
  double mass = 0;
  double velocity = 0;
  const char* label = "1";
};

void label(Node dataset, Powers powers, RunUnits units) {
  const double velocity_unit = velocity_unit_in_km_per_s(units) * constants::km_in_cm;
  dataset.set("length_scaling", powers.length);
  dataset.set("mass_scaling", powers.mass);
  dataset.set("velocity_scaling", powers.velocity);
  dataset.set("a_scaling", 0.0);
  dataset.set("h_scaling", 0.0);
  dataset.set("to_cgs", std::pow(constants::parsec_in_cm, powers.length) *
                            std::pow(constants::solar_mass_in_g, powers.mass) *
                            std::pow(velocity_unit, powers.velocity));
  dataset.set_text("units", units.physical ? powers.label : "1");
  dataset.close();
}

void write_stars(const Node& group, const Snapshot& snapshot) {
  const Particles& stars = snapshot.stars;
  const auto scalars = [&](const char* name, const auto& values, Powers powers) {
    if (values.empty()) return;
    label(group.add_dataset(name, values.data(), {values.size()}), powers, snapshot.units);
  };
  const auto vectors = [&](const char* name, const std::vector<Vec3>& values, Powers powers) {
    if (values.empty()) return;
    label(group.add_dataset(name, as_doubles(values).data(), {values.size(), 3}), powers,
          snapshot.units);
  };
  constexpr Powers length{.length = 1, .label = "pc"};
  constexpr Powers potential{.velocity = 2, .label = "km2/s2"};
  vectors("Coordinates", stars.position, length);
  vectors("CoordinatesLow", stars.position_low, length);
  vectors("Velocities", stars.velocity, {.velocity = 1, .label = "km/s"});
  scalars("Masses", stars.mass, {.mass = 1, .label = "Msun"});
  scalars("ParticleIDs", stars.ids, {});
  scalars("Component", stars.component, {});
  const StellarColumns& stellar = snapshot.stellar;
  scalars("StellarType", stellar.type, {});
  scalars("StellarRadius", stellar.radius, {.label = "Rsun"});
  scalars("Luminosity", stellar.luminosity, {.label = "Lsun"});
  scalars("EffectiveTemperature", stellar.temperature, {.label = "K"});
  scalars("InitialMass", stellar.initial_mass, {.mass = 1, .label = "Msun"});
  scalars("CoreMass", stellar.core_mass, {.mass = 1, .label = "Msun"});
  scalars("RotationPeriod", stellar.rotation_period, {.label = "d"});
  scalars("MassTransferRate", stellar.transfer_rate, {.label = "Msun/yr"});
  vectors("Spin", stellar.spin, {});
  scalars("Potential", snapshot.potential, potential);
  scalars("ExternalPotential", snapshot.external_potential, potential);
  scalars("TidalStrength", snapshot.tidal_strength,
          {.length = -2, .velocity = 2, .label = "km2/s2/pc2"});
  scalars("Bound", snapshot.bound, {});
  scalars("Cluster", snapshot.cluster, {});
  scalars("ParticleIDsHigh", id_words(stars, 32), {});
  scalars("ParticleIDsLow", id_words(stars, 0), {});
  // pynbody's name for the softening.
  scalars("eps", std::vector(snapshot.softening > 0 ? stars.size() : 0, snapshot.softening),
          length);
}

/// A power of two that is more than twice the largest coordinate.
double box_half_width(const Particles& stars) {
  double largest = 0;
  for (const double coordinate : as_doubles(stars.position)) {
    largest = std::max(largest, std::abs(coordinate));
  }
  return largest == 0 ? 1 : std::ldexp(4.0, std::ilogb(largest));
}

/// The three groups from which yt and pynbody take the file for AREPO's, and so honour its units.
void write_gadget_header(const Node& file, const Snapshot& snapshot) {
  const std::vector<std::uint32_t> counts{
      0, 0, 0, 0, static_cast<std::uint32_t>(snapshot.stars.size()), 0};
  const double time = snapshot.units.from_clock(snapshot.time);
  const double half = box_half_width(snapshot.stars);
  const Node header = file.add_group("Header");
  header.set("NumPart_ThisFile", counts, {6});
  header.set("NumPart_Total", counts, {6});
  header.set("NumPart_Total_HighWord", std::vector<std::uint32_t>(6), {6});
  header.set("NumFilesPerSnapshot", std::int32_t{1});
  header.set("MassTable", std::vector<double>(6), {6});
  header.set("Time", time);
  if (snapshot.units.physical) header.set("Time_Myr", snapshot.time);
  header.set("Redshift", 0.0);
  header.set("BoxSize", 0.0);
  header.set("BoundingBox", std::vector{-half, half, -half, half, -half, half}, {3, 2});

  const double velocity = velocity_unit_in_km_per_s(snapshot.units);
  const Node parameters = file.add_group("Parameters");
  parameters.set("UnitLength_in_cm", constants::parsec_in_cm);
  parameters.set("UnitMass_in_g", constants::solar_mass_in_g);
  parameters.set("UnitVelocity_in_cm_per_s", velocity * constants::km_in_cm);
  parameters.set("Time_GYR", time * constants::time_unit_in_myr / velocity / 1000);

  file.add_group("Config").set("VORONOI", std::int32_t{0});
}

void write_frame(const Node& frame, const Snapshot& snapshot) {
  const auto point = [&](const std::string& name, const PhasePoint& value) {
    frame.set(name + "Position", flatten({value.position}), {3});
    frame.set(name + "Velocity", flatten({value.velocity}), {3});
  };
  point("Origin", snapshot.stars.origin);
  point("Centre", snapshot.centre);
  if (snapshot.sun) point("Sun", *snapshot.sun);
}

void write_run(const Node& run, const Snapshot& snapshot) {
  run.set_text("CodeVersion", version);
  run.set("PhysicalUnits", std::int32_t{snapshot.units.physical ? 1 : 0});
  run.set("GravitationalConstant", snapshot.units.gravitational_constant());
  run.set("HenonLength", snapshot.henon.length);
  run.set("HenonMass", snapshot.henon.mass);
  run.set("Softening", snapshot.softening);
  run.set("Seed", snapshot.seed);
  run.set("Step", snapshot.step);
  run.set("SnapshotIndex", snapshot.index);
  if (snapshot.energy_scale) run.set("EnergyScale", *snapshot.energy_scale);
  run.add_texts("Scenario", {&snapshot.scenario, 1});
  if (!snapshot.stars.component.empty()) {
    run.add_texts("ComponentNames", snapshot.stars.component_names);
  }
  if (!snapshot.stellar.type.empty()) {
    const std::vector<std::string> names(stellar::type_names.begin(), stellar::type_names.end());
    run.add_texts("StellarTypeNames", names);
  }
}

}  // namespace

void write_snapshot(const std::filesystem::path& path, const Snapshot& snapshot,
                    const std::filesystem::path& previous) {
  const auto write = [&](const std::filesystem::path& temporary) {
    Node file = Node::create_file(temporary);
    file.set_text("FormatName", snapshot_format_name);
    file.set("FormatVersion", snapshot_format_version);
    write_gadget_header(file, snapshot);
    write_stars(file.add_group("PartType4"), snapshot);
    write_frame(file.add_group("Frame"), snapshot);
    write_run(file.add_group("Run"), snapshot);
    write_lives(file["Run"], snapshot.stellar);
    if (snapshot.restart) write_restart(file.add_group("Restart"), *snapshot.restart);
    file.close();
  };
  publish(path, write, previous);
}

}  // namespace kickdrift
