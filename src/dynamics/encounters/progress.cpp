#include "dynamics/encounters/progress.hpp"

#include <fmt/core.h>

#include "core/flat.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift::encounters {
namespace {

constexpr const char* layout = "nested";
constexpr std::int32_t version = 1;

void put(RestartState& state, const std::string& name, const Phase& phase) {
  const Particles& stars = phase.stars;
  state.reals[name + "_position"] = flatten(stars.position);
  state.reals[name + "_position_low"] = flatten(stars.position_low);
  state.reals[name + "_velocity"] = flatten(stars.velocity);
  state.reals[name + "_origin"] = flatten({stars.origin.position, stars.origin.velocity});
  if (phase.pairs.empty()) return;
  std::vector<std::uint64_t>& rows = state.integers[name + "_pairs"];
  for (const auto [first, second] : phase.pairs) {
    rows.push_back(first);
    rows.push_back(second);
  }
}

void put(RestartState& state, const std::string& name, const Landmark& landmark) {
  put(state, name, landmark.phase);
  state.integers[name + "_step"] = {landmark.step};
  state.integers[name + "_halvings"] = {static_cast<std::uint64_t>(landmark.halvings)};
  state.reals[name + "_energy"] = {landmark.energy.total, landmark.energy.magnitude};
}

void require(bool is_sound, const std::string& name) {
  if (is_sound) return;
  throw InputError(fmt::format("the checkpoint's array {} is missing or damaged", name));
}

template <class Arrays>
const auto& get(const Arrays& arrays, const std::string& name, std::size_t size) {
  require(arrays.contains(name) && arrays.at(name).size() == size, name);
  return arrays.at(name);
}

Phase get_phase(const RestartState& state, const std::string& name, const Particles& stars) {
  const auto vectors = [&](const char* suffix, std::size_t count) {
    return unflatten(get(state.reals, name + suffix, 3 * count));
  };
  Phase phase{stars, {}};
  phase.stars.position = vectors("_position", stars.size());
  phase.stars.position_low = vectors("_position_low", stars.size());
  phase.stars.velocity = vectors("_velocity", stars.size());
  const std::vector<Vec3> origin = vectors("_origin", 2);
  phase.stars.origin = {origin[0], origin[1]};
  if (!state.integers.contains(name + "_pairs")) return phase;
  const std::vector<std::uint64_t>& rows = state.integers.at(name + "_pairs");
  for (std::size_t k = 0; k < rows.size(); k += 2) {
    require(k + 1 < rows.size() && rows[k] < rows[k + 1] && rows[k + 1] < stars.size(),
            name + "_pairs");
    phase.pairs.push_back(
        {static_cast<std::uint32_t>(rows[k]), static_cast<std::uint32_t>(rows[k + 1])});
  }
  return phase;
}

Landmark get_landmark(const RestartState& state, const std::string& name, const Particles& stars) {
  const std::uint64_t halvings = get(state.integers, name + "_halvings", 1)[0];
  require(halvings <= most_halvings, name + "_halvings");
  const std::vector<double>& energy = get(state.reals, name + "_energy", 2);
  return {get_phase(state, name, stars),
          get(state.integers, name + "_step", 1)[0],
          static_cast<int>(halvings),
          {energy[0], energy[1]}};
}

}  // namespace

RestartState to_restart_state(const Progress& progress) {
  RestartState state{.layout = layout, .version = version};
  put(state, "start", progress.start);
  if (progress.end) put(state, "end", *progress.end);
  state.integers["substeps"] = {progress.substeps};
  if (progress.now) put(state, "now", *progress.now);
  return state;
}

Progress from_restart_state(const RestartState& state, const Particles& stars) {
  if (state.layout != layout || state.version != version) {
    throw InputError(fmt::format(
        "the checkpoint holds the state '{}', version {}, but the nested integrator needs '{}', "
        "version {}",
        state.layout, state.version, layout, version));
  }
  Progress progress{.start = get_landmark(state, "start", stars)};
  if (state.integers.contains("end_step")) progress.end = get_landmark(state, "end", stars);
  progress.substeps = get(state.integers, "substeps", 1)[0];
  if (progress.substeps > 0) progress.now = get_phase(state, "now", stars);
  return progress;
}

}  // namespace kickdrift::encounters
