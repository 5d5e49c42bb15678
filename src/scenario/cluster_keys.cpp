#include "scenario/cluster_keys.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "core/limits.hpp"
#include "models/king.hpp"
#include "models/places.hpp"
#include "models/rotating_king.hpp"
#include "scenario/input_files.hpp"
#include "scenario/planet_keys.hpp"
#include "scenario/population_keys.hpp"
#include "scenario/section.hpp"

namespace kickdrift {
namespace {

/// The size and the mass that make a generated cluster physical.
void read_size(const Section& cluster, ClusterModel& model) {
  std::string_view size;
  for (const std::string_view key : {"half_mass_radius", "jacobi_filling", "roche_filling"}) {
    if (!cluster.has(key)) continue;
    if (!size.empty())
      cluster.refuse(key, fmt::format("{} sets the size too; give only one", size));
    size = key;
  }
  if (size.empty()) {
    if (cluster.has("total_mass")) {
      cluster.refuse("half_mass_radius", "a cluster with a total_mass needs one, such as \"2 pc\"");
    }
    return;
  }
  if (size == "half_mass_radius") {
    model.half_mass_radius = absolute_size(cluster, size, measures::length);
  } else {
    model.filling = {cluster.number_between(size, 1e-6, 10), size == "roche_filling"};
    if (model.filling->is_of_tidal_radius && !std::holds_alternative<KingModel>(model.profile)) {
      cluster.refuse(
          size, "only a King or a lowered isothermal model has a tidal radius; use jacobi_filling");
    }
  }
  if (cluster.has("total_mass")) {
    model.total_mass = absolute_size(cluster, "total_mass", measures::mass);
  } else if (!cluster.has("imf")) {
    cluster.refuse("total_mass",
                   fmt::format("a cluster with a {} needs it, or a [cluster.imf]", size));
  }
}

/// All that changes the orbits in a smooth profile. A key that the profile has no use for is left
/// unread, and so is refused.
void read_motions(const Section& cluster, ClusterModel& model) {
  if (const Section gas = cluster.child("gas"); gas.exists()) {
    model.efficiency = gas.number_between("efficiency", 0.001, 1);
    if (!has_equilibrium(model)) {
      gas.refuse("efficiency", "this profile has no equilibrium in so much gas");
    }
    for (const std::string_view key : {"position", "velocity"}) {
      if (!cluster.has(key)) continue;
      cluster.refuse(key, "that would part the stars from their gas; [cluster.orbit] moves both");
    }
  }
  if (std::holds_alternative<FractalModel>(model.profile)) {
    for (const std::string_view key : {"rotation", "segregation", "anisotropy_radius"}) {
      if (cluster.has(key)) cluster.refuse(key, "that needs a smooth profile, not a fractal");
    }
    return;
  }
  if (cluster.has("rotation")) model.rotation = cluster.number_between("rotation", -1, 1);
  if (cluster.has("segregation")) model.segregation = cluster.number_between("segregation", 0, 1);
  if (model.segregation > 0 && !model.imf && !model.binaries && model.components.empty()) {
    cluster.refuse("segregation", "all masses are equal; add a [cluster.imf]");
  }
  if (std::holds_alternative<UniformModel>(model.profile) || !cluster.has("anisotropy_radius"))
    return;
  model.anisotropy_radius = cluster.number_between("anisotropy_radius", 0.01, 1e6);
  if (has_equilibrium(model)) return;
  for (int tries = 0; tries < 30 && !has_equilibrium(model); ++tries) {
    model.anisotropy_radius = std::ceil(std::max(*model.anisotropy_radius, 0.3) * 11) / 10;
  }
  cluster.refuse(
      "anisotropy_radius",
      fmt::format("no equilibrium of this profile is so radial; {} half-mass radii will do",
                  *model.anisotropy_radius));
}

PhasePoint read_offset(const Section& cluster, bool physical) {
  const Section sized = cluster.in_units({physical});
  const auto read = [&](std::string_view name, const Measure& measure) {
    const Vec3 vector = sized.has(name) ? sized.vector(name, measure).in({{physical}}) : Vec3{};
    if (!is_finite(vector))
      sized.refuse(name, "it defines the cluster, so nbody cannot be its unit");
    return vector;
  };
  return {read("position", measures::length), read("velocity", measures::velocity)};
}

ClusterSource read_generated(Section& cluster, Profile profile) {
  ClusterModel model{.profile = profile};
  model.seed = cluster.fallback("seed", {std::int64_t{1}}).integer("seed", 0, INT64_MAX);
  model.virial_ratio =
      cluster.fallback("virial_ratio", {0.5}).number_between("virial_ratio", 0, 100);
  read_size(cluster, model);
  read_population(cluster, model);
  read_planets(cluster.child("planets"), model);
  read_motions(cluster, model);
  cluster.fallback("exact_scaling", {model.n <= limits::exact_energy_stars});
  return GeneratedClusters{{model, cluster.flag("exact_scaling"),
                            read_offset(cluster, model.is_physical()), cluster.name()}};
}

ClusterSource read_fractal(Section& cluster) {
  return read_generated(cluster, FractalModel{cluster.number_between("fractal_dimension", 1.5, 3)});
}

double read_w0(const Section& cluster) {
  const double w0 = cluster.number("w0");
  if (w0 < 1 || w0 > 12) {
    cluster.refuse("w0", "must be from 1 to 12 (globular clusters are typically 3 to 9)");
  }
  return w0;
}

ClusterSource read_king(Section& cluster) {
  KingModel king{read_w0(cluster)};
  if (cluster.has("omega0")) king.omega0 = cluster.number_between("omega0", -3, 3);
  if (king.omega0 == 0) return read_generated(cluster, king);

  const auto refuse_if = [&](bool is_given, std::string_view what) {
    if (is_given) cluster.refuse("omega0", fmt::format("{} needs a spherical model", what));
  };
  for (const char* key : {"rotation", "segregation", "anisotropy_radius", "gas"}) {
    refuse_if(cluster.has(key), fmt::format("{}.{}", cluster.name(), key));
  }
  if (!RotatingKing(king.w0, king.omega0).is_solved()) {
    cluster.refuse("omega0", "no equilibrium with this w0 turns so fast");
  }
  ClusterSource source = read_generated(cluster, king);
  const ClusterModel& model = std::get<GeneratedClusters>(source).front().model;
  refuse_if(std::ranges::any_of(model.components, &Component::is_central),
            "a component at the centre");
  return source;
}

ClusterSource read_lowered_isothermal(Section& cluster) {
  const KingModel model{read_w0(cluster), cluster.number_between("truncation", 0, 3.5)};
  if (solve_king(model.w0, model.truncation).empty()) {
    cluster.refuse("truncation", "with this w0 the model has no edge; up to 2 it always has one");
  }
  return read_generated(cluster, model);
}

FileUnits read_units(const Section& cluster) {
  const std::string units = cluster.text("units");
  return cluster.checked("units", [&] { return parse_file_units(units); });
}

std::string read_columns(const Section& cluster) {
  const auto* names = cluster.value("columns").as<Value::List>();
  if (names == nullptr) return cluster.text("columns");
  std::string joined;
  for (const Value& name : *names) {
    const auto* text = name.as<std::string>();
    if (text == nullptr) cluster.refuse("columns", "must be names, as in \"id,m,x,y,z,vx,vy,vz\"");
    joined += (&name == names->data() ? "" : ",") + *text;
  }
  return joined;
}

ClusterSource read_file(Section& cluster) {
  ClusterFile file{cluster.path("path")};
  if (cluster.has("units")) file.units = read_units(cluster);
  if (cluster.has("columns")) file.columns = read_columns(cluster);
  require_checksum(cluster, checksum_of_file(file.path), "the file");
  return file;
}

ClusterSource read_listed(Section& cluster) {
  constexpr std::string_view rule = "must be a list of rows [m, x, y, z, vx, vy, vz]";
  const auto* rows = cluster.value("stars").as<Value::List>();
  if (rows == nullptr || rows->empty()) cluster.refuse("stars", rule);
  Particles stars;
  for (const Value& row : *rows) {
    const auto refuse = [&](std::string_view fault) {
      cluster.refuse("stars", fmt::format("{}, and row {} {}", rule, stars.size() + 1, fault));
    };
    const auto* cells = row.as<Value::List>();
    if (cells == nullptr) refuse("is not a list");
    if (cells->size() != 7) refuse(fmt::format("has {} values and not 7", cells->size()));
    std::array<double, 7> x{};
    std::ranges::transform(*cells, x.begin(), [&](const Value& cell) {
      if (const auto* integer = cell.as<std::int64_t>()) return static_cast<double>(*integer);
      if (cell.as<double>() == nullptr) refuse("has a value that is not a bare number");
      return *cell.as<double>();
    });
    stars.add(x[0], {x[1], x[2], x[3]}, {x[4], x[5], x[6]});
  }
  return ListedStars{std::move(stars), read_units(cluster.fallback("units", {"nbody"}))};
}

struct ModelRow {
  std::string_view name;
  ClusterSource (*read)(Section&);
};

constexpr std::array models{
    ModelRow{"plummer", [](Section& cluster) { return read_generated(cluster, PlummerModel{}); }},
    ModelRow{"king", read_king},
    ModelRow{"lowered_isothermal", read_lowered_isothermal},
    ModelRow{"uniform", [](Section& cluster) { return read_generated(cluster, UniformModel{}); }},
    ModelRow{"fractal", read_fractal},
    ModelRow{"file", read_file},
    ModelRow{"stars", read_listed},
};

constexpr std::string_view only_generated = "several clusters must all be generated ones";

void add_cluster(Section& other, GeneratedClusters& all) {
  const std::uint64_t next_seed = (all.back().model.seed + 1) % INT64_MAX;
  other.fallback("seed", {static_cast<std::int64_t>(next_seed)});
  const ClusterSource source = other.row("model", models).read(other);
  if (!std::holds_alternative<GeneratedClusters>(source)) other.refuse("model", only_generated);
  const GeneratedCluster& added = std::get<GeneratedClusters>(source).front();
  if (added.model.is_physical() != all.front().model.is_physical()) {
    other.refuse("half_mass_radius", "either all clusters have a physical size, or none has");
  }
  if (other.has("gas") || all.front().model.efficiency < 1) {
    other.refuse("model", "[cluster.gas] is for a scenario with one cluster");
  }
  std::uint64_t count = added.model.count();
  for (const GeneratedCluster& each : all) {
    count += each.model.count();
    if (each.offset.position == added.offset.position && each.model.seed == added.model.seed) {
      other.refuse("seed", "another cluster has the same seed and the same position");
    }
  }
  if (count > limits::stars) {
    other.refuse("n", fmt::format("that makes more stars than the limit of {}", limits::stars));
  }
  all.push_back(added);
}

}  // namespace

ClusterSource read_cluster(Document& document) {
  Section first(document, "cluster");
  ClusterSource source = first.row("model", models).read(first);
  for (Section& other : first.repeats()) {
    auto* all = std::get_if<GeneratedClusters>(&source);
    if (all == nullptr) first.refuse("model", only_generated);
    add_cluster(other, *all);
  }
  return source;
}

}  // namespace kickdrift
