#include "dynamics/early_layouts.hpp"

#include <span>
#include <utility>

#include "core/flat.hpp"

namespace kickdrift {
namespace {

/// The arrays of 0.1.0 whose names start with `prefix`.
State read_arrays(const RestartState& restart, const std::string& prefix, State state) {
  Particles& stars = state.stars;
  const auto vectors = [&](const char* name, std::size_t count) {
    return unflatten(restart.real_array(prefix + name, 3 * count));
  };
  stars.position = vectors("position", stars.size());
  stars.velocity = vectors("velocity", stars.size());
  if (!stars.position_low.empty()) stars.position_low = vectors("position_low", stars.size());
  const std::vector<Vec3> origin = vectors("origin", 2);
  stars.origin = {origin[0], origin[1]};
  state.steps = restart.integer_array(prefix + "step", 1)[0];
  state.time = state.interval_end = static_cast<double>(state.steps);
  return state;
}

/// Layout `state` 1 is two streams of numbers, the real and the whole. Lists and optional values
/// are preceded by their lengths. The order here is that of the files, and must never change.
class Streams {
 public:
  explicit Streams(const RestartState& restart)
      : reals_(restart.real_array("reals")), integers_(restart.integer_array("integers")) {}

  /// The start, whether its interval was accepted, and perhaps a later state.
  State start() {
    State first;
    bool is_accepted = false;
    std::optional<State> later;
    read(first, is_accepted, later);
    require(reals_.empty() && integers_.empty());
    return first;
  }

 private:
  struct Band {};
  struct Held {};

  static void require(bool is_sound) {
    if (!is_sound) throw InputError("the restart state is damaged: it has the wrong length");
  }

  template <class T>
  static T take(std::span<const T>& stream) {
    require(!stream.empty());
    return std::exchange(stream, stream.subspan(1)).front();
  }

  void skip(int reals, int integers) {
    for (; reals > 0; --reals) take(reals_);
    for (; integers > 0; --integers) take(integers_);
  }

  void read(auto& first, auto& second, auto&... more) {
    read(first);
    read(second, more...);
  }

  void read(double& value) { value = take(reals_); }

  template <class T>
  requires std::is_integral_v<T> || std::is_enum_v<T>
  void read(T& value) { value = static_cast<T>(take(integers_)); }

  template <class T>
  void read(std::vector<T>& list) {
    const std::uint64_t size = take(integers_);
    require(size <= reals_.size() + integers_.size());
    list.resize(size);
    for (T& each : list) read(each);
  }

  template <class T>
  void read(std::optional<T>& value) {
    if (take(integers_) != 0) read(value.emplace());
  }

  void read(Band& /*band*/) { skip(1, 1); }
  void read(Held& /*pair*/) { skip(3, 2); }
  void read(Vec3& x) { read(x.x, x.y, x.z); }
  void read(RowPair& x) { read(x.first, x.second); }
  void read(Participant& x) { read(x.id, x.mass, x.type); }
  void read(Aftermath& x) { read(x.type, x.mass); }
  void read(Elements& x) { read(x.semi_major_axis, x.eccentricity); }
  void read(KnownBinary& x) { read(x.rows, x.orbit, x.earlier_orbit, x.is_hard); }
  void read(Flyby& x) { read(x.row, x.other_row, x.velocity_change, x.time); }
  void read(Candidate& x) { read(x.row, x.velocity_change, x.ejection); }
  void read(Decline& x) { read(x.fraction, x.since, x.until, x.is_final); }

  void read(Event& x) {
    read(x.time, x.kind, x.star, x.other, x.third, x.distance, x.speed, x.before, x.after,
         x.encounter_time, x.star_after, x.other_after, x.spin, x.kick);
  }

  /// `since` is its birth. It gets its mass and its age when it is revived.
  void read(Life& x) {
    stellar::Type start{};
    stellar::Star star;
    read(start, star.track_mass, x.since);
    skip(2, 0);
    read(x.initial_mass, x.spin, x.draws, x.type, x.radius);
    star.type = x.type;
    star.guide = stellar::guide_of(start);
    x.leg = std::make_shared<const stellar::Leg>(stellar::Leg::at_origin({{star}}));
  }

  void read(Notes& x) {
    read(x.kt, x.least_velocity_change, x.binaries, x.candidates, x.has_left, x.decline,
         x.drag.members, x.drag.half_mass_radius, x.drag.time, stellar_time_);
  }

  void read(Tuning& x) {
    std::vector<Band> bands;
    read(x.freedom.of_step, x.freedom.of_precision, x.freedom.on_gpu, x.split_radius, bands,
         x.precision, x.length, x.mass, x.energy_scale, x.interval, x.cluster_exponent, x.exponent,
         x.halvings);
    skip(0, 1);
    x.freedom.of_radius = x.freedom.of_step;
  }

  void read(State& x) {
    Particles& stars = x.stars;
    std::vector<RowPair> close;
    std::vector<Held> held;
    read(stars.ids, stars.mass, stars.position, stars.position_low, stars.velocity, stars.component,
         stars.origin.position, stars.origin.velocity, x.time, x.interval_end, x.intervals,
         x.steps);
    skip(1, 0);
    read(x.tuning, x.exchanged.removals, x.removed_mass, close, x.flybys, x.notes,
         x.exchanged.friction, x.clock.time, x.clock.era, x.clock.work, x.lives, held,
         x.exchanged.stellar_evolution, x.exchanged.collisions, x.exchanged.relativity,
         x.exchanged.edits, x.edited_end);
    for (Life& life : x.lives) life.time = stellar_time_;
  }

  double stellar_time_ = 0;
  std::span<const double> reals_;
  std::span<const std::uint64_t> integers_;
};

}  // namespace

bool is_early_layout(const RestartState& restart) {
  return restart.version == 1 && (restart.layout == "fixed-step" || restart.layout == "nested" ||
                                  restart.layout == "state");
}

Progress read_early_layout(const RestartState& restart, const State& first) {
  if (restart.layout == "state") return {Streams(restart).start()};
  return {.start = read_arrays(restart, restart.layout == "nested" ? "start_" : "", first),
          .has_notes = false};
}

}  // namespace kickdrift
