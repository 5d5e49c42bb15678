// In a multiple, each orbit and each one round it turn each other by their forces, averaged over
// both. Brown's term adds the second order in the outer period, and relativity is a rate beside
// them, so the steps resolve every peak of the eccentricity.
#include "dynamics/few_body/secular.hpp"

#include <boost/numeric/odeint/stepper/generation/generation_controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/generation/generation_runge_kutta_cash_karp54.hpp>

#include <numeric>

#include "orbits/averaging.hpp"
#include "orbits/tide.hpp"

namespace kickdrift::few_body {
namespace {

using namespace orbits;

/// An orbit, and one that goes round it.
struct Nesting {
  std::size_t inner;
  std::size_t outer;
  bool is_in_first;  ///< Of the outer one's parts.
  bool is_next;      ///< Whether no other lies between them.
  Tree whole;        ///< The outer one with all that is within it.
};

using Nestings = boost::container::small_vector<Nesting, 4>;

Nestings nestings_of(Tree tree) {
  Nestings found;
  const auto add = [&](const auto& self, Tree part) -> void {
    if (part.empty()) return;
    const std::array parts = parts_of(part);
    for (const bool is_first : {true, false}) {
      const Tree within = parts[is_first ? 0 : 1];
      for (const Orbit& inner : within) {
        found.push_back({static_cast<std::size_t>(&inner - tree.data()),
                         static_cast<std::size_t>(&part.back() - tree.data()), is_first,
                         &inner == &within.back(), part});
      }
      self(self, within);
    }
  };
  add(add, tree);
  return found;
}

/// The scales of one orbit's cycles under another (Liu, Muñoz & Lai 2015; Luo, Katz & Dong 2016).
struct Cycle {
  Cycle(Tree tree, const Nesting& nesting)
      : inner(tree[nesting.inner]),
        outer(tree[nesting.outer]),
        third_gm(nesting.is_in_first ? outer.second_gm : outer.first_gm) {
    const double momentum = norm(cross(outer.kepler.separation, outer.kepler.velocity));
    const double outer_j = momentum / std::sqrt(outer.kepler.gm * outer.kepler.semi_major_axis());
    const double frequency = outer.kepler.frequency();
    swing =
        third_gm / outer.kepler.gm * frequency / (inner.kepler.frequency() * std::pow(outer_j, 3));
    rate = swing * frequency;
  }

  const Orbit& inner;
  const Orbit& outer;
  double third_gm;
  double rate;   ///< At which the tide turns the inner orbit.
  double swing;  ///< The angle that this makes while the outer one turns by a radian.
};

ClosePair stars_of(Tree tree, std::size_t index, const Rules& rules) {
  return is_of_stars(tree, index) ? rules.close_range->pair_of(tree[index]) : ClosePair{};
}

/// How near the cycles take two stars to meeting or radiating. All are values of j.
struct Peril {
  Peril(const Cycle& cycle, const ClosePair& stars, const Rules& rules) {
    const Ellipse inner(cycle.inner.kepler);
    const KeplerOrbit& outer = cycle.outer.kepler;
    const double round_rate = stars.precession_rate({inner.a, 0});
    // Peters's rate goes as j^-7, and the cycles spend a share of about j of their time there.
    const double probe = 1e-2;
    const double decay =
        -stars.decay_rates({inner.a, std::sqrt(1 - probe * probe)}).semi_major_axis / inner.a;
    const double loss = decay * probe * thresholds::radiating_steps * rules.step;
    radiating = probe * std::pow(100 * loss, 1.0 / 6);
    danger = std::max(std::sqrt(2 * stars.contact() / inner.a), radiating);
    swing = 2.5 * cycle.swing * (1 + outer.eccentricity());

    // The total angular momentum keeps j_z + j^2 L_in / 2 L_out, and precession stops j earlier.
    const Vec3 momentum = cross(outer.separation, outer.velocity);
    const double ratio = cycle.inner.reduced_gm() * std::sqrt(inner.gm * inner.a) /
                         (cycle.outer.reduced_gm() * norm(momentum));
    const double kept =
        dot(inner.shape.j, momentum) / norm(momentum) + ratio * norm_squared(inner.shape.j) / 2;
    held = std::min(0.4 * round_rate / cycle.rate, norm(inner.shape.j));
    least = cycle.third_gm == 0 ? norm(inner.shape.j) : std::max(std::abs(kept) - swing, held);
  }

  double danger;     ///< Under this, they do.
  double radiating;  ///< Under this, they do the latter.
  double least;      ///< That they can reach.
  double held;       ///< Where precession stops them.
  double swing;      ///< Within one outer orbit.
};

/// The mean rates of a multiple's elements, as a system for Boost's integrators.
class Secular {
 public:
  using Values = std::vector<double>;

  Secular(Tree tree, const Rules& rules) : tree_(tree), nestings_(nestings_of(tree)) {
    for (std::size_t k = 0; k < tree.size(); ++k) stars_.push_back(stars_of(tree, k, rules));
    look();
  }

  /// Takes note of the tree as it now is.
  void look() {
    std::vector<double> rates(tree_.size());
    for (const Nesting& each : nestings_) rates[each.inner] += Cycle(tree_, each).rate;
    fastest_rate_ = std::ranges::max(rates);
    is_quenched_.clear();
    for (std::size_t k = 0; k < tree_.size(); ++k) {
      const auto [a, e] = tree_[k].kepler.elements();
      is_quenched_.push_back(std::sqrt(1 - e * e) * stars_[k].precession_rate({a, e}) >
                             thresholds::quenching_ratio * rates[k]);
    }
  }

  double fastest_rate() const { return fastest_rate_; }
  bool is_quenched(std::size_t index) const { return is_quenched_[index]; }
  const ClosePair& stars(std::size_t index) const { return stars_[index]; }

  /// For each orbit e, j and the logarithm of how its axis has grown.
  static constexpr std::size_t per_orbit = 7;
  static OrbitShape shape_in(const Values& values, std::size_t index) {
    const double* x = &values[per_orbit * index];
    return {{x[0], x[1], x[2]}, {x[3], x[4], x[5]}};
  }
  static void put(const OrbitShape& shape, double growth, std::size_t index, Values& values) {
    const auto& [e, j] = shape;
    std::ranges::copy(std::array{e.x, e.y, e.z, j.x, j.y, j.z, growth}, &values[per_orbit * index]);
  }

  void operator()(const Values& values, Values& rates, double /*time*/) {
    Ellipses ellipses;
    for (std::size_t k = 0; k < tree_.size(); ++k) {
      const KeplerOrbit& orbit = tree_[k].kepler;
      ellipses.emplace_back(orbit.gm, orbit.semi_major_axis() * std::exp(values[per_orbit * k + 6]),
                            shape_in(values, k));
    }
    Shapes turns(tree_.size());
    for (const Nesting& each : nestings_) {
      add_forces(each, ellipses, Sum::mean, turns);
      if (each.is_next && !is_quenched_[each.inner]) add_brown(each, ellipses, turns);
    }
    for (std::size_t k = 0; k < tree_.size(); ++k) {
      const Ellipse& orbit = ellipses[k];
      const auto& [e, j] = orbit.shape;
      const Elements elements{orbit.a, orbit.e};
      if (!is_quenched_[k] && !stars_[k].is_newtonian()) {
        turns[k].e += (stars_[k].precession_rate(elements) / norm(j)) * cross(j, e);
      }
      const Elements decay = stars_[k].decay_rates(elements);
      put((1 / slowdown) * turns[k] + damping_of(orbit.shape, decay),
          decay.semi_major_axis / orbit.a, k, rates);
    }
  }

  using Ellipses = boost::container::small_vector<Ellipse, 4>;
  using Shapes = boost::container::small_vector<OrbitShape, 4>;

  void add_forces(const Nesting& nesting, const Ellipses& ellipses, Sum sum, Shapes& turns) {
    const Orbit& inner = tree_[nesting.inner];
    const Orbit& outer = tree_[nesting.outer];
    const Ellipse& small = ellipses[nesting.inner];
    const Ellipse& large = ellipses[nesting.outer];
    const bool is_round = is_quenched_[nesting.inner];
    const Ellipse ring =
        is_round ? Ellipse(small.gm, small.a * std::sqrt(mean_square_radius(small.shape)),
                           {{}, small.shape.j})
                 : small;
    // Six and eight nodes are exact up to the hexadecapole, and each order more takes one and two.
    const double ratio = std::min(small.a * (1 + small.e) / (large.a * (1 - large.e)), 0.75);
    const int count = std::max(6, 3 + static_cast<int>(std::log(1e-3) / std::log(ratio)));
    const Nodes within = inner_nodes(ring, count, Sum::mean);
    const Nodes around = outer_nodes(large, sum == Sum::mean ? 2 * count - 4 : 32, sum);

    const double side = nesting.is_in_first ? 1 : -1;
    const double third_gm = nesting.is_in_first ? outer.second_gm : outer.first_gm;
    const double leverage =
        (nesting.is_in_first ? 1 : -third_gm / outer.second_gm) / (1 - outer.share());
    boost::container::small_vector<Vec3, 32> on_ring(within.size());
    for (const Node& far : around) {
      const Vec3 third = side * far.at.separation;
      const Vec3 field = inverse_square(third);
      Vec3 on_third;
      for (std::size_t k = 0; k < within.size(); ++k) {
        const Pulls pulls = pulls_between(inner, within[k].at.separation, third, field);
        on_ring[k] += far.weight * pulls.on_orbit;
        on_third += within[k].weight * pulls.on_perturber;
      }
      turns[nesting.outer] += far.weight * rate_under(far.at, large.a, leverage * on_third);
    }
    OrbitShape turn;
    for (std::size_t k = 0; k < within.size(); ++k) {
      turn += within[k].weight * rate_under(within[k].at, small.a, third_gm * on_ring[k]);
    }
    turns[nesting.inner] += is_round ? tilt_of(small.shape, turn.j) : turn;
    work += 2.0 * static_cast<double>(within.size() * around.size());
  }

  /// Minus the energy is (27/64) (1 + 2 E^2 / 3) j_z [(1 - j_z^2) / 3 + 8 e^2 - 5 e_z^2], times the
  /// cycle's rate and swing and the inner angular momentum (Luo, Katz & Dong 2016).
  void add_brown(const Nesting& nesting, const Ellipses& ellipses, Shapes& turns) const {
    const Cycle cycle(tree_, nesting);
    const Ellipse& small = ellipses[nesting.inner];
    const Ellipse& large = ellipses[nesting.outer];
    const auto& [e, j] = small.shape;
    const Vec3 z = large.shape.j / norm(large.shape.j);
    const double ez = dot(e, z);
    const double jz = dot(j, z);
    const double factor = 27.0 / 64 * (1 + 2 * large.e * large.e / 3) * cycle.rate * cycle.swing;
    const Vec3 by_e = factor * jz * (16 * e - 10 * ez * z);
    const Vec3 by_j = factor * (1.0 / 3 - jz * jz + 8 * norm_squared(e) - 5 * ez * ez) * z;
    const Vec3 torque = cross(j, by_j) + cross(e, by_e);
    turns[nesting.inner] += {cross(j, by_e) + cross(e, by_j), torque};
    if (factor == 0) return;
    const double ratio = cycle.inner.reduced_gm() * std::sqrt(small.gm * small.a) /
                         (cycle.outer.reduced_gm() * std::sqrt(large.gm * large.a));
    turns[nesting.outer] += tilt_of(large.shape, -ratio * torque);
  }

  const Nestings& nestings() const { return nestings_; }

  double slowdown = 1;
  double work = 0;

 private:
  Tree tree_;
  Nestings nestings_;
  boost::container::small_vector<ClosePair, 4> stars_;
  boost::container::small_vector<bool, 4> is_quenched_;
  double fastest_rate_ = 0;
};

double kepler_energy(const Orbits& orbits) {
  double energy = 0;
  for (const Orbit& orbit : orbits) energy += orbit.energy();
  return energy;
}

double evolve_binary(Orbit& orbit, double duration, const ClosePair& stars) {
  const Elements before = stars.is_newtonian() ? Elements{} : orbit.kepler.elements();
  const auto [after, turn] = stars.decay(before, duration);
  if (stars.merges_on(before) || stars.merges_on(after)) {
    return std::min(stars.time_until_merger(before, duration), std::nextafter(duration, 0));
  }
  orbit.kepler =
      turn == 0 ? kepler_drift(orbit.kepler, duration)
                : reshaped(orbit.kepler, after.semi_major_axis,
                           precessed(orbit.kepler.shape(), after.eccentricity, turn), duration);
  return duration;
}

double evolve_multiple(Orbits& orbits, double duration, const Rules& rules, Effort& effort) {
  namespace odeint = boost::numeric::odeint;
  const Tree tree{orbits.data(), orbits.size()};
  Secular system(tree, rules);
  auto stepper = odeint::make_controlled<odeint::runge_kutta_cash_karp54<Secular::Values>>(
      rules.shape_error(), 0.0);
  Secular::Values values(Secular::per_orbit * orbits.size());
  Secular::Values next = values;
  double& angle = orbits.back().record.cycle_angle;

  double left = duration;
  for (double dt = duration; left != 0 && can_be_secular(tree, rules, false); system.look()) {
    const double rate = system.fastest_rate();
    system.slowdown = std::max(1.0, std::min(angle / thresholds::timed_cycle_angle,
                                             rate * rules.step / thresholds::slowed_cycle_angle));
    for (std::size_t k = 0; k < orbits.size(); ++k)
      Secular::put(tree[k].kepler.shape(), 0, k, values);
    const double longest = std::min(std::abs(left), system.slowdown / rate);
    dt = std::copysign(std::min(std::abs(dt), longest), left);
    double taken = 0;
    while (dt != 0 && taken == 0) {
      const double tried = dt;
      stepper.try_step(std::ref(system), values, taken, next, dt);
      if (std::isfinite(std::reduce(next.begin(), next.end()))) continue;
      taken = 0;  // Boost takes an error that is no number for none.
      dt = tried / 4;
    }
    values = next;
    for (std::size_t k = 0; k < orbits.size(); ++k) {
      KeplerOrbit& orbit = orbits[k].kepler;
      OrbitShape shape = normalised(Secular::shape_in(values, k));
      if (system.is_quenched(k)) {
        shape = precessed(shape, norm(shape.e),
                          system.stars(k).precession_rate(orbit.elements()) * taken);
      }
      const double growth = std::exp(values[Secular::per_orbit * k + 6]);
      orbit = reshaped(orbit, growth * orbit.semi_major_axis(), shape, taken);
    }
    angle += rate * std::abs(taken);
    left -= taken;
  }
  effort.work += system.work;
  return duration - left;
}

/// The outer semi-major axis and pericentre, over the widest axis within.
std::pair<double, double> proportions_of(Tree tree) {
  double inner = 0;
  for (const Tree part : parts_of(tree)) {
    if (!part.empty()) inner = std::max(inner, part.back().kepler.semi_major_axis());
  }
  const auto [a, e] = tree.back().kepler.elements();
  return {a / inner, a * (1 - e) / inner};
}

/// For how long a multiple is known to last as it now is.
double proven_time(Tree tree) {
  const Record& record = tree.back().record;
  if (record.followed_time == 0) return 0;
  const auto [axis, pericentre] = proportions_of(tree);
  const double limit =
      std::pow(thresholds::kept_proportion, tree.back().motion == Motion::followed ? 1 : 2);
  const auto is_kept = [&](double ratio) { return std::max(ratio, 1 / ratio) < limit; };
  return is_kept(axis / record.axis) && is_kept(pericentre / record.pericentre)
             ? record.followed_time
             : 0;
}

bool is_stable(Tree tree, double least_clearance) {
  return std::ranges::all_of(parts_of(tree), [&](Tree part) {
    if (part.empty()) return true;
    if (!is_stable(part, least_clearance)) return false;
    if (clearance(part.back(), tree.back(), part.size() > 1) > least_clearance) return true;
    // Planets may keep their proportions for millions of turns, and then scatter.
    return !are_planets(part.back(), tree.back()) &&
           proven_time(tree) * tree.back().kepler.frequency() > thresholds::proving_angle;
  });
}

}  // namespace

bool can_be_secular(Tree tree, const Rules& rules, bool is_new) {
  const double margin = is_new ? thresholds::hysteresis : 1;
  if (rules.tolerance < thresholds::least_secular_tolerance ||
      !(tree.back().kepler.frequency() * rules.step > margin * thresholds::secular_orbit) ||
      !is_stable(tree, is_new ? 1 : thresholds::least_clearance)) {
    return false;
  }
  return std::ranges::none_of(nestings_of(tree), [&](const Nesting& each) {
    const ClosePair stars = stars_of(tree, each.inner, rules);
    if (!each.is_next || stars.is_newtonian()) return false;
    const auto [a, e] = tree[each.inner].kepler.elements();
    if (stars.merges_on({a / margin, e})) return true;
    const Cycle cycle(tree, each);
    const Peril peril(cycle, stars, rules);
    const double passages =
        proven_time(each.whole) * cycle.rate * std::min(1.0, peril.danger / peril.swing);
    // That they have not met says nothing of what they radiate.
    const double danger = passages < thresholds::proving_passages ? peril.danger : peril.radiating;
    return peril.least < margin * danger &&
           margin * peril.swing > thresholds::unfelt_swing * std::max(peril.danger, peril.held);
  });
}

// Near the pericentre the outer elements say little.
void note_followed(std::span<Orbit> tree, double duration) {
  const KeplerOrbit& outer = tree.back().kepler;
  Record& record = tree.back().record;
  if (norm(outer.separation) > outer.semi_major_axis() && proven_time(tree) == 0) {
    std::tie(record.axis, record.pericentre) = proportions_of(tree);
    record.followed_time = 0;
  }
  record.followed_time += std::abs(duration);
}

void add_swings(Orbits& orbits, double sign, const Rules& rules) {
  Secular system({orbits.data(), orbits.size()}, rules);
  Secular::Ellipses ellipses;
  for (const Orbit& orbit : orbits) ellipses.emplace_back(orbit.kepler);
  Secular::Shapes swings(orbits.size());
  for (const Nesting& each : system.nestings()) {
    if (each.outer + 1 < orbits.size()) continue;
    Secular::Ellipses rings = ellipses;
    rings[each.inner].anomaly = 0;
    system.add_forces(each, rings, Sum::short_period, swings);
  }
  for (std::size_t k = 0; k < orbits.size(); ++k) {
    orbits[k].kepler =
        reshaped(orbits[k].kepler, ellipses[k].a, ellipses[k].shape + sign * swings[k]);
  }
}

double evolve_alone(Orbits& orbits, double duration, const Rules& rules, Effort& effort) {
  const Tree tree{orbits.data(), orbits.size()};
  const double before = kepler_energy(orbits);
  const double covered = orbits.size() == 1
                             ? evolve_binary(orbits[0], duration, rules.close_range->pair_of(tree))
                             : evolve_multiple(orbits, duration, rules, effort);
  if (rules.close_range->has_relativity())
    effort.gain_by_relativity += kepler_energy(orbits) - before;
  return covered;
}

double quiet_time(Tree tree, const Rules& rules) {
  if (tree.back().motion == Motion::followed) return 0;
  if (tree.size() > 1 && !can_be_secular(tree, rules, false)) return 0;
  double time = HUGE_VAL;
  if (!rules.close_range->any()) return time;
  for (std::size_t k = 0; k < tree.size(); ++k) {
    const ClosePair stars = stars_of(tree, k, rules);
    const Elements orbit = tree[k].kepler.elements();
    if (stars.merges_on({orbit.semi_major_axis * 0.8, orbit.eccentricity})) return 0;
    const double decay = std::abs(stars.decay_rates(orbit).semi_major_axis);
    time = std::min(time, orbit.semi_major_axis / (10 * decay));
  }
  for (const Nesting& each : nestings_of(tree)) {
    const ClosePair stars = stars_of(tree, each.inner, rules);
    if (!each.is_next || stars.is_newtonian()) continue;
    const Cycle cycle(tree, each);
    const Peril peril(cycle, stars, rules);
    if (peril.least < 2 * peril.danger) {
      time = std::min(time, norm(cycle.inner.kepler.shape().j) / (10 * cycle.rate));
    }
  }
  return time;
}

void catch_up(Body& body, double time, const Rules& rules, Effort& effort) {
  const double duration = time - std::exchange(body.epoch, time);
  const bool is_turned = body.turn != OrbitShape{};
  if (duration == 0 && !is_turned) return;
  // The turn was worked out for the orbit as it is, before its pericentre moves on.
  // In the midst of an encounter its elements mean nothing.
  const OrbitShape turn = std::exchange(body.turn, {});
  if (is_turned && (body.orbits.back().motion != Motion::followed ||
                    (body.orbits.size() > 1 && is_stable(tree_of(body), 1)))) {
    KeplerOrbit& outer = body.orbits.back().kepler;
    outer = reshaped(outer, outer.semi_major_axis(), outer.shape() + turn);
  }
  const double gained = effort.gain_by_relativity;
  evolve_alone(body.orbits, duration, rules, effort);
  body.energy += effort.gain_by_relativity - gained;
  body.quiet_time = quiet_time(tree_of(body), rules);
}

}  // namespace kickdrift::few_body
