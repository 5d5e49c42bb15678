#include "run/initial_state.hpp"

#include <cmath>

#include "analysis/neighbours.hpp"
#include "io/star_file.hpp"
#include "run/advice.hpp"
#include "run/arrival.hpp"
#include "run/birth.hpp"
#include "run/first_lives.hpp"
#include "run/load_stars.hpp"
#include "scenario/automatic.hpp"
#include "scenario/cluster_keys.hpp"
#include "scenario/gas_keys.hpp"
#include "scenario/real_cluster.hpp"

namespace kickdrift {
namespace {

/// The stars that a scenario gives, or just the units of those that it has yet to make.
Snapshot given_stars(const ClusterSource& source, std::vector<std::string>& warnings) {
  if (const auto* file = std::get_if<ClusterFile>(&source)) {
    LoadedStars loaded = load_stars(file->path, file->units, "cluster.units", file->columns);
    warnings = std::move(loaded.warnings);
    return std::move(loaded.snapshot);
  }
  if (const auto* listed = std::get_if<ListedStars>(&source)) {
    Snapshot snapshot{.stars = listed->stars, .units = {listed->units.physical}};
    apply_units(snapshot.stars, listed->units);
    return snapshot;
  }
  const ClusterModel& model = std::get<GeneratedClusters>(source).front().model;
  return {.units = {model.is_physical()}, .seed = model.seed};
}

/// Hénon's units are those of Newton's gravity, so that a softening can be stated in them. Only
/// stars at one point need it to have any.
Gravity defining_gravity(const Particles& stars, const Gravity& preview, const Document& document) {
  Gravity gravity{.constant = preview.constant};
  if (preview.softening == 0 || stars.size() < 2 || closest_pair(stars)->distance > 0) {
    return gravity;
  }
  if (std::isnan(preview.softening)) {
    document.refuse("gravity.softening",
                    "two stars at one point leave nbody undefined; give it in pc");
  }
  gravity.softening = preview.softening;
  return gravity;
}

void require_matter(const Particles& stars, const Field& field, const Document& document) {
  const Vec3 centre = stars.origin.position + centre_of_mass(stars).position;
  if (source_density(field, centre) > 0) return;
  document.refuse("gravity.dynamical_friction",
                  "no [[field]] round the galactic centre has any matter where the cluster starts");
}

}  // namespace

InitialState make_initial_state(Document& document, const Summing& summing, const Snapshot* arrays,
                                Reporter* reporter) {
  forget_automatic(document);
  fill_in_real_cluster(document);
  if (arrays != nullptr) {
    if (document.has("cluster.model")) {
      document.refuse("cluster.model", "the stars are given as arrays; leave it out");
    }
    document.put("cluster.model", {"file"});
  }
  const ClusterSource source = arrays != nullptr ? ListedStars{} : read_cluster(document);
  std::vector<std::string> warnings;
  Snapshot given = arrays != nullptr ? *arrays : given_stars(source, warnings);
  const StatedGas gas(document, given.units);
  default_metallicity(document, given.stellar);
  std::vector<stellar::Type> types = read_stellar_types(document);
  const StatedSettings stated(document, given.units, given.time);
  require_one_milky_way(document);
  document.refuse_unused("cluster");
  const Settings preview = stated.in({given.units});  // Without `nbody` and `trh`.

  const auto* generated = std::get_if<GeneratedClusters>(&source);
  const auto* file = std::get_if<ClusterFile>(&source);
  InitialState state{.seed = given.seed, .warnings = std::move(warnings)};
  if (given.step > 0) state.earlier_energy_scale = given.energy_scale;
  const double start = std::isnan(preview.start) ? 0 : preview.start;
  state.population = make_population(document, preview.stellar, start,
                                     preview.stellar.age + given.stellar.age, given);
  const bool has_types = state.population && state.population->has_types();
  const bool are_typed =
      !given.stellar.stars.empty() ||
      std::ranges::any_of(given.stellar.type, [](auto type) { return type > 1; });
  if (are_typed && !has_types) {
    state.warnings.emplace_back(
        "the stars have stellar types, but are plain points without [stellar_evolution] or "
        "[collisions]");
  }
  Particles& stars = state.stars;
  BirthRecord birth;
  stars = generated != nullptr
              ? give_birth(*generated, preview, document, summing.hardware, birth, state.warnings)
              : std::move(given.stars);
  if (!preview.integrator->is_collisional) stars.position_low.clear();
  validate_stars(stars, file != nullptr ? file->path.string() : document.place_of("cluster"),
                 preview.gravity.softening != 0);
  if (state.population) {
    const bool has_hierarchies =
        generated != nullptr && std::ranges::any_of(*generated, [](const GeneratedCluster& each) {
          return each.model.planets ||
                 (each.model.binaries && each.model.binaries->triple_fraction > 0);
        });
    state.lives = first_lives(stars, *state.population, preview.stellar.age,
                              {given, std::move(types), birth.cluster_sizes, has_hierarchies},
                              document, [&](double done) {
                                if (reporter != nullptr) reporter->ageing(done);
                              });
  }

  state.measurement =
      measure_stars(stars, defining_gravity(stars, preview.gravity, document), summing);
  const bool is_scaled_to_henon =
      generated != nullptr && generated->size() == 1 && !given.units.physical;
  state.units = {given.units, is_scaled_to_henon ? HenonUnits{} : state.measurement.scales.henon,
                 state.measurement.scales.relaxation_time};
  state.settings = stated.in(state.units);
  if (state.population && state.settings.start != start) {
    state.population = started_at(state.settings.start, *state.population, state.lives);
  }
  if (birth.gas_mass > 0) {
    gas.write_field(birth, state.units, state.settings.start);
    state.settings = StatedSettings(document, given.units, given.time).in(state.units);
  }
  check_intervals(document, state.settings);
  document.fix_units(state.units);
  Section(document, "run", given.units).fallback("start", state.settings.start, measures::time);

  const Gravity& gravity = state.settings.gravity;
  if (state.settings.orbit) {
    start_on_orbit(state, document);
    advise_on_patterns(stars.origin, gravity.history, state.warnings);
  }
  if (state.settings.has_friction) require_matter(stars, gravity.field, document);
  if (gravity.softening > 0 && !state.measurement.is_estimate) {
    state.measurement = measure_stars(stars, gravity, summing);
  } else if (gravity.softening > 0 || gravity.has_field() || state.settings.orbit) {
    remeasure(state.measurement, stars, gravity);
  }
  if (!std::isfinite(state.measurement.diagnostics.total_energy)) {
    throw InputError(document.place_of(gravity.field.empty() ? "cluster" : "field[0]") +
                     ": the stars' energy is not finite; is one at the centre of a field?");
  }
  return state;
}

}  // namespace kickdrift
