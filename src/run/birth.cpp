#include "run/birth.hpp"

#include <fmt/core.h>

#include <cmath>

#include "analysis/tides.hpp"
#include "core/two_sum.hpp"
#include "run/measure_stars.hpp"
#include "run/orbit.hpp"

namespace kickdrift {
namespace {

/// Where the cluster starts.
double tide_at_birth(const GeneratedCluster& cluster, const Settings& preview,
                     const Document& document) {
  const std::string key =
      cluster.table +
      (cluster.model.filling.value().is_of_tidal_radius ? ".roche_filling" : ".jacobi_filling");
  PhasePoint origin = preview.orbit ? preview.orbit->at_time_zero : PhasePoint{};
  const Gravity& gravity = preview.gravity;
  const Vec3 pull = field_acceleration(gravity.field, origin.position);
  if (std::isnan(preview.start) || !is_finite(origin.velocity + pull)) {
    document.refuse(key,
                    "the orbit, the field and the start set the cluster's size, so they cannot be "
                    "in nbody or trh");
  }
  if (preview.has_friction && preview.orbit && preview.start != 0) {
    document.refuse(
        key,
        "with friction, where a rewound cluster starts depends on its size; give half_mass_radius");
  }
  if (preview.orbit) origin = follow_orbit(origin, gravity);
  const double strength = tidal_strength(gravity.field, origin, cluster.offset.position);
  if (strength > 0) return strength;
  document.refuse(key,
                  "no tide pulls the cluster apart where it starts; it needs a [[field]] and a "
                  "[cluster.orbit]");
}

void move_by(Particles& stars, const PhasePoint& offset) {
  if (offset == PhasePoint{}) return;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const ExactSum position = two_sum(stars.position[i], offset.position);
    stars.position[i] = position.rounded;
    if (!stars.position_low.empty()) stars.position_low[i] += position.lost;
    stars.velocity[i] += offset.velocity;
  }
}

/// Adds one of several clusters, whose stars are tagged with its number.
void append(Particles& all, Particles stars, std::size_t number) {
  if (stars.component.empty()) stars.component_names = {"stars"};
  stars.component.resize(stars.size());
  if (!stars.position_low.empty()) all.position_low.resize(all.size());
  all.position_low.insert(all.position_low.end(), stars.position_low.begin(),
                          stars.position_low.end());
  for (std::size_t i = 0; i < stars.size(); ++i) {
    all.add(stars.mass[i], stars.position[i], stars.velocity[i]);
    all.component.push_back(all.component_names.size() + stars.component[i]);
  }
  if (!all.position_low.empty()) all.position_low.resize(all.size());
  for (const std::string& name : stars.component_names) {
    all.component_names.push_back(fmt::format("{}-{}", name, number));
  }
}

}  // namespace

Particles give_birth(const GeneratedClusters& clusters, const Settings& preview, Document& document,
                     const Hardware& hardware, BirthRecord& record,
                     std::vector<std::string>& warnings) {
  const PotentialSum summed = [&](const Particles& stars) {
    return summed_potentials(stars, {}, hardware);
  };
  Particles all;
  std::vector<std::size_t> sizes;
  for (std::size_t number = 0; number < clusters.size(); ++number) {
    const GeneratedCluster& cluster = clusters[number];
    const RunUnits units{cluster.model.is_physical()};
    ClusterModel model = cluster.model;
    if (model.filling) model.filling->tidal_strength = tide_at_birth(cluster, preview, document);
    Particles stars = generate_cluster(
        model, cluster.exact_scaling ? summed : PotentialSum(estimate_potentials), &record);
    if (record.has_unstable_triple) {
      document.refuse(cluster.table + ".binaries.triple_fraction",
                      "a stable triple needs an outer orbit many times wider than its inner one; "
                      "widen the range of semi-major axes, or lower min_hardness");
    }
    if (record.homeless_planets > 0) {
      document.refuse(
          cluster.table + ".planets.fraction",
          fmt::format("{} planets find no star that is heavier than they, and far enough from its "
                      "companion; lower it, or the planets' mass or semi_major_axis",
                      record.homeless_planets));
    }
    if (record.soft_binaries > 0) {
      document.refuse(cluster.table + ".binaries.min_hardness",
                      fmt::format("{} binaries are softer than that even on their tightest orbit",
                                  record.soft_binaries));
    }
    if (record.wide_binaries > 0) {
      warnings.push_back(
          fmt::format("{} binaries are wider than the {:.2g}{} between the cluster's stars, and "
                      "will not last; {}.binaries.min_hardness = 1 draws only hard ones",
                      record.wide_binaries, record.spacing, units.length_label(), cluster.table));
    }
    move_by(stars, cluster.offset);
    sizes.push_back(stars.size());
    record.cluster_sizes = sizes;
    if (clusters.size() == 1) return stars;
    append(all, std::move(stars), number);
  }
  return all;
}

}  // namespace kickdrift
