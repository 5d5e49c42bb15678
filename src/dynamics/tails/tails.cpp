#include "dynamics/tails/tails.hpp"

#include <fmt/core.h>

#include <boost/range/adaptor/reversed.hpp>
#include <numeric>

#include "dynamics/few_body/secular.hpp"
#include "dynamics/ladder/costs.hpp"
#include "dynamics/ladder/tides.hpp"
#include "dynamics/ladder/view.hpp"
#include "dynamics/tails/free_fall.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift::tails {
namespace {

/// An attractor is a Plummer sphere of this share of the distance, so no pull is ever singular.
constexpr double attractor_size = 0.05;

/// A group is a further attractor if it holds this share of the mass that pulls,
constexpr double least_attractor = 0.05;
/// and half of its own within this share of the distance, as a stretch of a tail does not.
constexpr double widest_attractor = 0.25;

/// A fall's estimate of its error is that of the order before the last, and sums errors that
/// cancel.
constexpr double pessimism = 10;

Field field_of(std::span<const Attractor> attractors, double distance) {
  Field field;
  for (const auto& [gm, centre] : attractors) {
    FieldTerm& term = field.emplace_back(Plummer{gm, attractor_size * distance}, Role::body);
    term.changes = true;
    term.pose = {centre.position, centre.velocity};
  }
  return field;
}

/// The detached bodies as points, with the row that heads each for its ID.
Particles centres_of(const State& state, double gravitational_constant) {
  const Particles& stars = state.stars;
  std::vector<std::uint8_t> is_single = state.tails.is_detached;
  Particles centres{.origin = stars.origin};
  const auto add = [&](std::uint32_t row, double mass, Vec3 position, Vec3 velocity) {
    centres.add(mass, position, velocity);
    centres.ids.back() = row;
  };
  for (const Body& body : state.forest) {
    if (!state.tails.holds(body.row)) continue;
    add(body.row, body.centre.gm / gravitational_constant, body.centre.position,
        body.centre.velocity);
    for (const std::uint32_t row : orbits::rows_of(body)) is_single[row] = 0;
  }
  for (std::uint32_t row = 0; row < is_single.size(); ++row) {
    if (is_single[row] != 0) add(row, stars.mass[row], stars.position[row], stars.velocity[row]);
  }
  return centres;
}

/// Moves the `centres`, which are relative to the tails' origin, to the state's time and origin.
/// Returns the attractors as they have fallen there.
std::vector<Attractor> fall_to_now(const Terms& terms, Particles& centres, State& state) {
  const Tails& tails = state.tails;
  const auto in_galaxy = [&](Vec3 position, Vec3 velocity) {
    return Faller{{tails.origin.position + position, tails.origin.velocity + velocity}};
  };
  std::vector<Faller> fallers(centres.size());
  for (std::size_t k = 0; k < centres.size(); ++k)
    fallers[k] = in_galaxy(centres.position[k], centres.velocity[k]);
  std::vector<Faller> guides{{tails.origin}};
  for (const Attractor& each : tails.attractors)
    guides.push_back(in_galaxy(each.centre.position, each.centre.velocity));

  const Tuning& tuning = state.tuning;
  const double scale = tuning.energy_scale > 0 ? tuning.energy_scale : terms.stepping.energy_scale;
  const double mass = std::reduce(state.stars.mass.begin(), state.stars.mass.end());
  const double tolerated =
      std::ldexp(pessimism * terms.stepping.tolerance.value_or(thresholds::cluster_tolerance) *
                     scale / (mass > 0 ? mass : terms.stepping.henon.mass),
                 -4 * tuning.halvings);

  std::vector<Attractor> attractors = tails.attractors;
  std::vector<double> ends = terms.gravity.history.cuts(tails.time, state.clock.time);
  ends.push_back(state.clock.time);
  double from = tails.time;
  for (const double to : ends) {
    if (to == from) continue;
    const auto field_at = [&](double time) {
      return terms.gravity.field_at({time, std::midpoint(from, to)});
    };
    // The origin and the attractors fall first, and are then put on quintics.
    const auto bare_scene = [&](double time) {
      Scene scene{field_at(time)};
      std::erase_if(scene.field, [](const FieldTerm& term) { return term.is_carried(); });
      return scene;
    };
    const auto knots_at = [&](double time) {
      const Field field = bare_scene(time).field;
      std::vector<Knot> knots(guides.size());
      std::ranges::transform(guides, knots.begin(), [&](const Faller& guide) {
        return Knot{time, guide.point, field_acceleration(field, guide.point.position)};
      });
      return knots;
    };
    const std::vector<Knot> first = knots_at(from);
    let_fall(guides, bare_scene, from, to, tolerated);
    const std::vector<Knot> last = knots_at(to);
    const auto scene_at = [&](double time) {
      Scene scene{field_at(time), between(first[0], last[0], time)};
      for (std::size_t k = 0; k < attractors.size(); ++k)
        attractors[k].centre = between(first[k + 1], last[k + 1], time);
      std::ranges::copy(field_of(attractors, terms.distance), std::back_inserter(scene.field));
      return scene;
    };
    state.work.total += ladder::cost::field_pull * let_fall(fallers, scene_at, from, to, tolerated);
    from = to;
  }

  const auto in_frame = [&](const Faller& faller) {
    return PhasePoint{faller.point.position - centres.origin.position,
                      faller.point.velocity - centres.origin.velocity};
  };
  for (std::size_t k = 0; k < centres.size(); ++k) {
    centres.position[k] = in_frame(fallers[k]).position;
    centres.velocity[k] = in_frame(fallers[k]).velocity;
    state.clock.work += centres.mass[k] * fallers[k].work;
  }
  for (std::size_t k = 0; k < attractors.size(); ++k)
    attractors[k].centre = in_frame(guides[k + 1]);
  return attractors;
}

double energy_among(std::span<const Attractor> attractors, double distance,
                    const Particles& centres) {
  double sum = 0;
  for (const auto& [gm, centre] : attractors) {
    const Plummer sphere{gm, attractor_size * distance};
    for (std::size_t k = 0; k < centres.size(); ++k)
      sum += centres.mass[k] * sphere.potential(centres.position[k] - centre.position);
  }
  return sum;
}

struct Void final : few_body::Surroundings {
  double field_tide(Vec3 /*position*/, double /*time*/) const override { return 0; }
  double tidal_energy(const Body& /*body*/, double /*time*/,
                      const orbits::Rows& /*group*/) const override {
    return 0;
  }
};

/// The bodies that a tree's stars make at `time`, round the same centre.
std::vector<Body> evolved(Body body, double time, const few_body::Rules& rules, Effort& effort) {
  const double elapsed = time - body.epoch;
  if (std::abs(elapsed) > body.quiet_time)
    body.quiet_time = few_body::quiet_time(orbits::tree_of(body), rules);
  body.far_time = time;
  if (std::abs(elapsed) <= body.quiet_time) {
    few_body::catch_up(body, time, rules, effort);
    return {std::move(body)};
  }
  const Point centre = std::exchange(body.centre, {body.centre.gm});
  std::vector<Body> parts{body};
  few_body::solve(parts, body.epoch, elapsed, rules, Void(), effort);
  for (Body& part : parts) {
    part.centre.move(centre.position);
    part.centre.velocity += centre.velocity;
  }
  return parts;
}

/// Moves their orbits on, and writes their stars' rows.
void evolve_trees(const Terms& terms, bool exactly, State& state) {
  const auto is_attached = [&](const Body& body) { return !state.tails.holds(body.row); };
  if (std::ranges::all_of(state.forest, is_attached)) return;
  const double constant = terms.gravity.constant;
  const Tuning& tuning = state.tuning;
  const Field field = exactly ? terms.gravity.field_at(state.clock) : Field{};
  orbits::CloseRange close_range(state.lives, terms.stepping.close_physics);
  const few_body::Rules rules{terms.stepping.tolerance.value(),
                              constant * tuning.energy_scale,
                              std::ldexp(std::abs(terms.stepping.dt), tuning.exponent),
                              &close_range,
                              0,
                              tuning.halvings};
  Particles& stars = state.stars;
  const ladder::PointMasses nobody;
  Effort effort;
  for (Body& body : std::exchange(state.forest, {})) {
    if (is_attached(body)) {
      state.forest.push_back(std::move(body));
      continue;
    }
    const orbits::Rows rows = orbits::rows_of(body);
    std::vector<Body> parts;
    try {
      parts = evolved(std::move(body), state.clock.time, rules, effort);
    } catch (const Impasse& impasse) {
      throw AccuracyError(fmt::format("{}, in the tails, orbit too fast or too closely to follow",
                                      name_of(impasse.stars, stars)));
    }
    for (const std::uint32_t row : rows) state.tails.is_detached[row] = parts.size() == 1 ? 1 : 0;
    for (Body& part : parts) {
      if (exactly && !part.orbits.empty()) {
        const double missing =
            part.energy - orbits::inner_energy(orbits::tree_of(part)) -
            ladder::energy_in_tide(part, {nobody, 0, 0}, stars.origin.position, field);
        if (std::abs(missing) > 1e-14 * std::abs(part.energy))
          effort.restored += orbits::rescale(part.orbits, missing);
      }
      orbits::unfold(part, stars);
      if (!part.orbits.empty()) state.forest.push_back(std::move(part));
    }
  }
  std::ranges::sort(state.forest, {}, &Body::row);
  book(effort, constant, state);
}

}  // namespace

std::vector<Attractor> attractors_of(const State& state, double gravitational_constant,
                                     double distance) {
  constexpr std::size_t seeds = 16;
  const Particles& stars = state.stars;
  std::vector<std::uint32_t> left;
  double whole = 0;
  for (std::uint32_t row = 0; row < stars.size(); ++row) {
    if (state.tails.holds(row) || stars.mass[row] == 0) continue;
    left.push_back(row);
    whole += gravitational_constant * stars.mass[row];
  }
  const auto is_near = [&](std::uint32_t row, Vec3 place, double share = 1) {
    return norm_squared(stars.position[row] - place) <= share * share * distance * distance;
  };
  const auto group_at = [&](Vec3 place, double share = 1) {
    double mass = 0;
    PhasePoint sum;
    for (const std::uint32_t row : left) {
      if (!is_near(row, place, share)) continue;
      mass += stars.mass[row];
      sum.position += stars.mass[row] * stars.position[row];
      sum.velocity += stars.mass[row] * stars.velocity[row];
    }
    return Attractor{gravitational_constant * mass, {sum.position / mass, sum.velocity / mass}};
  };
  std::vector<Attractor> found;
  while (!left.empty()) {
    Attractor best;
    for (std::size_t k = 0; k < seeds && !(2 * best.gm > whole); ++k) {
      const Attractor group = group_at(stars.position[left[k * left.size() / seeds]]);
      if (group.gm > best.gm) best = group;
    }
    const Vec3 middle = best.centre.position;
    best = group_at(middle);
    if (!(best.gm > (found.empty() ? 0 : least_attractor * whole))) break;
    if (found.empty() || 2 * group_at(best.centre.position, widest_attractor).gm > best.gm)
      found.push_back(best);
    std::erase_if(left, [&](std::uint32_t row) { return is_near(row, middle); });
  }
  return found;
}

void anchor(const Terms& terms, State& state) {
  state.tails.time = state.clock.time;
  state.tails.origin = state.stars.origin;
  state.tails.attractors = attractors_of(state, terms.gravity.constant, terms.distance);
}

void catch_up(const Terms& terms, bool exactly, State& state) {
  const auto booked = [&](const Particles& centres) {
    return energy_among(state.tails.attractors, terms.distance, centres) / 2;
  };
  const double constant = terms.gravity.constant;
  const bool is_late = state.tails.time != state.clock.time;
  if (is_late) {
    // The fall has booked what the attractors' motion does. Their potential must count half.
    Particles centres = centres_of(state, constant);
    state.exchanged.removals += booked(centres);
    const std::vector<Attractor> fallen = fall_to_now(terms, centres, state);
    state.exchanged.removals -= energy_among(fallen, terms.distance, centres);
    std::size_t k = 0;
    for (Body& body : state.forest) {
      if (!state.tails.holds(body.row)) continue;
      body.centre = {body.centre.gm, centres.position[k], {}, centres.velocity[k]};
      ++k;
    }
    for (; k < centres.size(); ++k) {
      state.stars.position[centres.ids[k]] = centres.position[k];
      state.stars.velocity[centres.ids[k]] = centres.velocity[k];
      if (!state.stars.position_low.empty()) state.stars.position_low[centres.ids[k]] = {};
    }
    anchor(terms, state);
    state.exchanged.removals += booked(centres);
  }
  evolve_trees(terms, exactly, state);
  for (const Collision& each : boost::adaptors::reverse(state.collisions)) {
    if (!state.tails.holds(each.row)) continue;
    // Just beside its partner, where no sum of potentials divides by zero.
    Particles& stars = state.stars;
    const Vec3 place = stars.position[each.row];
    stars.position[each.other_row] = place + Vec3{1e-12 * norm(place), 0, 0};
    stars.velocity[each.other_row] = stars.velocity[each.row];
  }
}

void set_potentials(const Terms& terms, const State& state, std::span<double> potential) {
  const Particles& stars = state.stars;
  const double constant = terms.gravity.constant;
  const Field attractors = field_of(attractors_of(state, constant, terms.distance), terms.distance);
  for (std::uint32_t row = 0; row < stars.size(); ++row) {
    if (state.tails.holds(row)) potential[row] = field_potential(attractors, stars.position[row]);
  }
  for (const auto [i, j] : ladder::pairs_within(state.forest)) {
    if (!state.tails.holds(i)) continue;
    const double per_mass = constant / norm(stars.separation(i, j));
    potential[i] -= per_mass * stars.mass[j];
    potential[j] -= per_mass * stars.mass[i];
  }
}

Energy energy_of(const Terms& terms, const State& state) {
  const double constant = terms.gravity.constant;
  const Particles centres = centres_of(state, constant);
  Energy energy = total_energy(centres, std::vector<double>(centres.size()),
                               terms.gravity.field_at(state.clock));
  energy.potential =
      energy_among(attractors_of(state, constant, terms.distance), terms.distance, centres) / 2;
  long double inner = 0;
  for (const Body& body : state.forest)
    inner += state.tails.holds(body.row) ? body.energy / constant : 0;
  energy.total += energy.potential + static_cast<double>(inner);
  energy.magnitude += 3 * std::abs(static_cast<double>(inner));
  return energy;
}

}  // namespace kickdrift::tails
