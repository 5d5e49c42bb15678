#include "dynamics/few_body/encounter.hpp"

#include "dynamics/few_body/group.hpp"
#include "dynamics/few_body/regularised.hpp"
#include "dynamics/few_body/secular.hpp"

namespace kickdrift::few_body {
namespace {

using namespace orbits;

/// Solver steps between searches for orbits to average: about one turn.
constexpr int search_every = 8;

/// In pair forces: about half a minute of one core.
constexpr double most_work = 4e9;

class Encounter {
 public:
  double solve(std::vector<Body>& bodies, double time, double duration, const Rules& rules,
               const Surroundings& surroundings, Effort& effort) {
    rules_ = rules;
    surroundings_ = &surroundings;
    effort_ = &effort;
    time_ = time;
    field_tide_.reset();
    for (Body& body : bodies) {
      if (!body.orbits.empty()) catch_up(body, time, rules, effort);
    }
    before_ = bodies;
    is_between_steps_ = duration == 0;
    kept_.clear();
    for (const Body& body : bodies) {
      for (const Orbit& orbit : body.orbits) kept_.push_back(rows_of(orbit));
    }
    const Vec3 velocity = enter_moving_frame(bodies);
    const double first_energy = energy_of(bodies) - booked();

    group_.open(bodies, rules, effort);
    Rules own = rules;
    own.energy_scale = std::max(rules.energy_scale, -tightest_of(bodies).energy);
    solver_.start(own);
    group_.release_disturbed(is_fast());
    last_search_ = time;
    search();
    follow(duration);
    if (duration != 0) search();
    group_.update_rings();
    effort.work += solver_.work();
    effort.costliest = closest_pair();
    group_.close(bodies, is_fast(), std::span(kept_).first(is_between_steps_ ? 0 : kept_.size()));
    double error = energy_of(bodies) - booked() - first_energy;
    // What is little for a hard orbit may be much for the cluster, and its next opening restores
    // it.
    if (Body& tightest = tightest_of(bodies);
        std::abs(error) < -rules.tolerance * tightest.energy) {
      tightest.energy -= std::exchange(error, 0);
    }

    for (Body& body : bodies) {
      body.centre.move(duration * velocity);
      body.centre.velocity += velocity;
      body.epoch = time + duration;
      if (!body.orbits.empty()) body.quiet_time = quiet_time(tree_of(body), rules);
    }
    round_places(bodies);
    return error + hand_over_tides(bodies, time, duration);
  }

 private:
  double booked() const { return effort_->gain_by_relativity + effort_->gain_by_collisions; }

  static Body& tightest_of(std::span<Body> bodies) {
    return *std::ranges::min_element(bodies, {}, &Body::energy);
  }

  static double energy_of(std::span<const Body> bodies) {
    double sum = 0;
    for (const Body& body : bodies) {
      const Point& point = body.centre;
      sum += body.energy + point.gm * norm_squared(point.velocity) / 2;
      for (const Body& other : bodies.first(&body - bodies.data())) {
        const double product = point.gm * other.centre.gm;
        if (product > 0) sum -= product / norm(separation(point, other.centre));
      }
    }
    return sum;
  }

  /// Between two solves a body's place is one double. Far from the origin that can move two stars
  /// in the midst of a passage by enough to matter, so their speeds make up for it.
  void round_places(std::span<Body> bodies) {
    double lost = 0;
    for (const Body& body : bodies) {
      for (const Body& other : bodies.first(&body - bodies.data())) {
        const double product = body.centre.gm * other.centre.gm;
        const Vec3 r = other.centre.position - body.centre.position;
        const double r2 = norm_squared(r);
        if (product == 0 || r2 == 0) continue;
        // 1 / |r| - 1 / |r + low|, in a form that does not cancel.
        const Vec3 low = other.centre.position_low - body.centre.position_low;
        const double rounded = std::sqrt(r2);
        const double exact = norm(r + low);
        lost += product * dot(2 * r + low, low) / (rounded * exact * (rounded + exact));
      }
    }
    if (std::abs(lost) > 1e-3 * rules_.tolerated()) effort_->restored += speed_up(bodies, lost);
  }

  static Vec3 enter_moving_frame(std::span<Body> bodies) {
    const Vec3 velocity = velocity_of(bodies);
    for (Body& body : bodies) body.centre.velocity -= velocity;
    return velocity;
  }

  /// The rule by which two bodies are one.
  struct IsFast {
    Encounter& encounter;
    bool operator()(const Orbit& orbit) const { return encounter.may_join(orbit); }
  };
  IsFast is_fast() { return {*this}; }

  bool may_join(const Orbit& orbit) {
    const bool was_joined = std::ranges::find(kept_, rows_of(orbit)) != kept_.end();
    const double margin = was_joined ? 1 : thresholds::hysteresis;
    const double frequency = orbit.kepler.frequency();
    // Within a step the kicks have begun to treat the stars as they are.
    if (!is_between_steps_) {
      if (was_joined) return frequency * rules_.step > thresholds::slowest_orbit;
      if (!(frequency * rules_.step > thresholds::urgent_orbit)) return false;
    } else if (!rules_.is_fast(frequency, was_joined)) {
      return false;
    }
    if (!field_tide_) field_tide_ = surroundings_->field_tide(before_[0].centre.position, time_);
    if (*field_tide_ == 0) return true;
    const auto [a, e] = orbit.kepler.elements();
    return margin * strength_of({orbit.kepler.gm, a * (1 + e)}, *field_tide_) <
           rules_.averaging_limit();
  }

  void search() { group_.average_quiet(is_fast(), time_ - std::exchange(last_search_, time_)); }

  void follow(double duration) {
    Members& members = group_.members;
    double left = duration;
    for (int steps = 1; left != 0; ++steps) {
      const bool is_kepler = members.size() == 2 && !members[0].is_ring() && !members[1].is_ring();
      const double gained = members.size() == 1 ? drift_alone(left)
                            : is_kepler         ? drift_pair(left)
                                                : step(left);
      if (std::isnan(gained)) throw Impasse{Impasse::Cause::coincident, closest_pair()};
      left -= gained;
      if (left == 0) break;
      group_.release_disturbed(is_fast());
      if (steps % search_every != 0) continue;
      search();
      if (solver_.is_stuck()) throw Impasse{Impasse::Cause::coincident, closest_pair()};
      if (effort_->work + solver_.work() > most_work) {
        throw Impasse{Impasse::Cause::too_fast, closest_pair()};
      }
    }
  }

  double drift_alone(double left) {
    Member& member = group_.members[0];
    double covered = left;
    if (member.is_ring()) {
      group_.update_rings();
      covered = evolve_alone(member.body.orbits, left, rules_, *effort_);
      member = group_.member_of(member.body);
    }
    member.body.centre.move(covered * member.body.centre.velocity);
    time_ += covered;
    if (covered == left) return left;
    if (member.body.orbits.size() == 1) {
      group_.merge(Orbit(member.outer()), time_);
    } else {
      group_.release(0);
    }
    return covered;
  }

  double drift_pair(double left) {
    Body whole = join(group_.members[0].body, group_.members[1].body);
    if (whole.orbits[0].kepler.separation == Vec3{}) {
      throw Impasse{Impasse::Cause::coincident, closest_pair()};
    }
    whole.centre.move(left * whole.centre.velocity);
    whole.orbits[0].kepler = kepler_drift(whole.orbits[0].kepler, left);
    place(whole);
    time_ += left;
    if (rules_.close_range->any()) correct_pair(0, 1, left);
    return left;
  }

  /// Puts the two single members of a binary on its orbit.
  void place(const Body& binary) {
    for_each_star(binary, [&](std::uint32_t row, const Point& star) {
      group_.members[group_.index_of(row)].body.centre = star;
    });
  }

  double step(double left) {
    if (const double leap = leap_over_pericentre(left); leap != 0) return leap;
    Members& members = group_.members;
    // Relativity is among a ring's rates, so its share of the energy is known only as a whole.
    const bool is_relativistic = std::ranges::any_of(members, [](const Member& each) {
      return each.is_ring() && each.stars.precession_rate(each.elements()) > 0;
    });
    const double before = is_relativistic ? group_.energy() : 0;
    const double gained = solver_.step(members, left);
    if (gained == 0) return 0;
    time_ += gained;
    if (is_relativistic) effort_->gain_by_relativity += group_.energy() - before;
    if (rules_.close_range->any() && gained > 0) correct_at_close_range(gained);
    return gained;
  }

  void correct_at_close_range(double elapsed) {
    const Members& members = group_.members;
    for (const Member& member : members) {
      if (!member.is_ring() || !member.stars.merges_on(member.elements())) continue;
      group_.update_rings();
      return group_.merge(Orbit(member.outer()), time_);
    }
    for (std::size_t k = 0; k < members.size(); ++k) {
      for (std::size_t i = 0; i < k; ++i) {
        if (members[i].is_ring() || members[k].is_ring()) continue;
        if (!correct_pair(i, k, elapsed)) return;
      }
    }
  }

  /// Makes up for what Newton's law has left out for two single members. False if they have merged.
  bool correct_pair(std::size_t one, std::size_t other, double elapsed) {
    const Members& members = group_.members;
    const Orbit orbit = orbit_between(members[one].body, members[other].body);
    const auto outcome = rules_.close_range->pair_of(orbit).after(orbit.kepler, elapsed);
    if (!outcome) return true;
    if (outcome->since_collision) {
      group_.merge(orbit, time_ - *outcome->since_collision);
      return false;
    }
    const double before = group_.energy();
    Body whole = join(members[one].body, members[other].body);
    whole.orbits[0].kepler = outcome->orbit;
    place(whole);
    effort_->gain_by_relativity += group_.energy() - before;
    return true;
  }

  /// Whether two single members fall almost straight at each other, and feel too little else for
  /// one passage to show it.
  bool is_plunging(const Member& one, const Member& other, double left) const {
    if (one.is_ring() || other.is_ring()) return false;
    const auto [gm, r, v] = orbit_of(one.body.centre, other.body.centre);
    if (!(dot(r, v) * left < 0 &&
          std::pow(50 * norm_squared(cross(r, v)) / gm, 2) < norm_squared(r))) {
      return false;
    }
    const OrbitScale scale{gm, norm(r), 1, one.is_pinned() || other.is_pinned()};
    return std::ranges::all_of(group_.members, [&](const Member& third) {
      const Point& point = third.body.centre;
      return &third == &one || &third == &other ||
             disturbance(scale, point.gm, norm(separation(one.body.centre, point))).strength <
                 std::max(rules_.tolerance / 100, 1e-12);
    });
  }

  /// Takes a colliding pair past its pericentre on a conic, and returns the time gained, if any.
  /// The solver would follow it down to where rounding is all that is left of its energy.
  double leap_over_pericentre(double left) {
    Members& members = group_.members;
    for (std::size_t k = 0; k < members.size(); ++k) {
      for (std::size_t i = 0; i < k; ++i) {
        if (!is_plunging(members[i], members[k], left)) continue;
        Body whole = join(members[i].body, members[k].body);
        const Passage passage = pass_pericentre(whole.orbits[0].kepler);
        if (!(passage.duration / left < 2)) continue;
        members[i].body = {whole.centre, whole.row};
        members.erase(members.begin() + static_cast<std::ptrdiff_t>(k));
        for (double rest = passage.duration; rest != 0 && !solver_.is_stuck();) {
          rest -= solver_.step(members, rest);
        }
        time_ += passage.duration;
        whole.centre = members[i].body.centre;
        whole.orbits[0].kepler = passage.beyond;
        const auto [first, second] = split(whole);
        members[i].body = first;
        members.push_back({second});
        if (rules_.close_range->any()) correct_pair(i, members.size() - 1, passage.duration);
        return passage.duration;
      }
    }
    return 0;
  }

  NamedPair closest_pair() const {
    const Members& members = group_.members;
    NamedPair closest{0, members.front().body.row, members.back().body.row};
    for (const Member& one : members) {
      if (one.is_ring()) closest.keep_worse({1e-300, one.outer().first, one.outer().second});
      for (const Member& other : std::span(members.data(), &one)) {
        closest.keep_worse({1 / norm_squared(separation(one.body.centre, other.body.centre)),
                            other.body.row, one.body.row});
      }
    }
    closest.weight = effort_->work + solver_.work();
    return closest;
  }

  /// On a new one of the `bodies`. Within a step the group's neighbours are not known.
  double near_tide_on(const Body& body, std::span<const Body> bodies) const {
    if (!is_between_steps_) return HUGE_VAL;
    double tide = std::ranges::max_element(before_, {}, &Body::near_tide)->near_tide;
    for (const Body& other : bodies) {
      if (&other != &body)
        tide += other.centre.gm / std::pow(norm(separation(body.centre, other.centre)), 3);
    }
    return tide;
  }

  /// The kicks see the tide on stars that have parted, and no longer that on those that have been
  /// joined, whose body must hold its energy. Returns what the group has gained by that.
  double hand_over_tides(std::span<Body> bodies, double time, double duration) {
    const auto namesake = [](std::span<const Body> among, const Body& body) -> const Body* {
      const auto found = std::ranges::find(among, body.row, &Body::row);
      const bool is_same = found != among.end() && found->orbits.size() == body.orbits.size() &&
                           std::ranges::is_permutation(rows_of(*found), rows_of(body));
      return is_same ? &*found : nullptr;
    };
    Rows group;
    const auto tidal_energy = [&](const Body& body, double when) {
      for (std::size_t k = 0; k < before_.size() && (k > 0 || group.empty()); ++k) {
        std::ranges::copy(rows_of(before_[k]), std::back_inserter(group));
      }
      return surroundings_->tidal_energy(body, when, group);
    };
    double gain = 0;
    Body* newest = nullptr;
    for (const Body& old : before_) {
      if (!old.orbits.empty() && namesake(bodies, old) == nullptr) gain -= tidal_energy(old, time);
    }
    for (Body& body : bodies) {
      if (body.orbits.empty()) continue;
      const Body* old = namesake(before_, body);
      body.near_tide = old != nullptr ? old->near_tide : near_tide_on(body, bodies);
      body.far_tide = old != nullptr ? old->far_tide : 0;
      body.far_time = old != nullptr ? old->far_time : body.epoch;
      if (old != nullptr) continue;
      gain += tidal_energy(body, time + duration);
      newest = &body;
    }
    if (gain == 0) return 0;
    if (newest != nullptr) {
      newest->energy += gain;
      return gain;
    }
    if (!effort_->collisions.empty()) {
      effort_->gain_by_collisions -= gain;
      return gain;
    }
    const double restored = speed_up(bodies, gain);
    effort_->restored += restored;
    return restored;
  }

  Rules rules_;
  const Surroundings* surroundings_ = nullptr;
  Effort* effort_ = nullptr;
  double time_ = 0;
  double last_search_ = 0;
  std::optional<double> field_tide_;
  bool is_between_steps_ = false;
  std::vector<Body> before_;
  std::vector<RowPair> kept_;
  Group group_;
  RegularisedSolver solver_;
};

}  // namespace

double solve(std::vector<Body>& bodies, double time, double duration, const Rules& rules,
             const Surroundings& surroundings, Effort& effort) {
  if (std::ranges::all_of(bodies, [](const Body& body) { return body.centre.gm == 0; })) {
    for (Body& body : bodies) body.centre.move(duration * body.centre.velocity);
    return 0;
  }
  thread_local Encounter encounter;  // Kept for its buffers alone.
  return encounter.solve(bodies, time, duration, rules, surroundings, effort);
}

}  // namespace kickdrift::few_body
