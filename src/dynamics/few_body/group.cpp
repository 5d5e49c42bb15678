#include "dynamics/few_body/group.hpp"

#include <boost/range/adaptor/transformed.hpp>
#include <functional>
#include <utility>

#include "dynamics/few_body/secular.hpp"
#include "orbits/averaging.hpp"

namespace kickdrift::few_body {
namespace {

using namespace orbits;

/// Enough to get the short-period terms within about 1%.
constexpr int short_period_nodes = 24;

bool holds(const Body& body, std::uint32_t row) {
  return body.row == row ||
         std::ranges::find(body.orbits, row, &Orbit::second) != body.orbits.end();
}

}  // namespace

// Bodies are opened in the order of their rows and closed in the reverse one. So the tide between
// two of them is counted with the same one each time, and nothing is restored from drift to drift.
void Group::open(std::span<const Body> bodies, const Rules& rules, Effort& effort) {
  rules_ = rules;
  effort_ = &effort;
  members.clear();
  followed_.clear();
  for (const Body& body : bodies) members.push_back({{body.centre, body.row}});
  for (const Body& body : bodies) {
    if (body.orbits.empty()) continue;
    followed_.insert(followed_.end(), body.orbits.begin() + 1, body.orbits.end());
    const double total = energy() + body.energy;
    add_with_energy({take(index_of(body.row)).centre, body.row, body.orbits}, total);
  }
}

void Group::make_point_of(Body& body) {
  if (body.orbits.empty()) return;
  const double total = energy();
  std::erase_if(members, [&](const Member& member) { return holds(body, member.body.row); });
  members.push_back({{body.centre, body.row}});
  body.energy = total - energy();
}

double Group::energy() const {
  double sum = 0;
  for (std::size_t k = 0; k < members.size(); ++k) {
    const Member& member = members[k];
    const Point& point = member.body.centre;
    sum += point.gm * norm_squared(point.velocity) / 2;
    for (std::size_t i = 0; i < k; ++i) {
      const Point& other = members[i].body.centre;
      if (point.gm * other.gm > 0) sum -= point.gm * other.gm / norm(separation(point, other));
    }
    if (!member.is_ring()) continue;
    const Ring ring = member.ring();
    double depth = member.outer().kepler.gm / (2 * member.a);
    for (const Member& other : members) {
      if (&other == &member) continue;
      const Point& perturber = other.body.centre;
      depth += perturber.gm * ring.potential(member.shape, separation(point, perturber));
    }
    sum += member.inner_energy - member.outer().reduced_gm() * depth;
  }
  return sum;
}

std::size_t Group::index_of(std::uint32_t row) const {
  return std::ranges::find(members, row, [](const Member& each) { return each.body.row; }) -
         members.begin();
}

Member Group::member_of(const Body& body) const {
  Member member{{body.centre, body.row, body.orbits}};
  if (!member.is_ring()) return member;
  const Tree tree = tree_of(body);
  const auto [first, second] = parts_of(tree);
  member.a = tree.back().kepler.semi_major_axis();
  member.shape = tree.back().kepler.shape();
  member.stars = rules_.close_range->pair_of(tree);
  member.inner_size = std::max(size_of(first), size_of(second));
  for (const Orbit& inner : tree.first(tree.size() - 1)) member.inner_energy += inner.energy();
  return member;
}

void Group::recall_records(std::span<Body> bodies) const {
  for (Body& body : bodies) {
    for (Orbit& orbit : body.orbits) {
      const auto found = std::ranges::find(followed_, rows_of(orbit),
                                           [](const Orbit& each) { return rows_of(each); });
      if (orbit.motion == Motion::followed && found != followed_.end())
        orbit.record = found->record;
    }
  }
}

void Group::remember(const Orbit& orbit) {
  std::erase_if(followed_, [&](const Orbit& each) { return rows_of(each) == rows_of(orbit); });
  followed_.push_back(orbit);
}

void Group::keep_records(double elapsed) {
  const auto keep = [&](const auto& self, std::span<Orbit> tree) -> void {
    if (tree.size() < 2 || tree.back().motion != Motion::followed) return;
    note_followed(tree, elapsed);
    remember(tree.back());
    for (const std::span<Orbit> part : parts_of(tree)) self(self, part);
  };
  for (Body& body : candidates_) keep(keep, {body.orbits.data(), body.orbits.size()});
}

void Group::add(const Body& body) {
  if (body.orbits.empty() || body.orbits.back().motion != Motion::followed) {
    return members.push_back(member_of(body));
  }
  for (const Body& part : split(body)) add(part);
}

/// Each round gains a factor of the tide's strength.
void Group::add_with_energy(Body body, double total) {
  const std::size_t others = members.size();
  const double rounding = 1e-14 * std::abs(total) - 1e-13 * body.orbits.front().energy();
  for (int round = 0;; ++round) {
    members.resize(others);
    add(body);
    for (Member& member : std::span(members).subspan(others))
      member.is_quenched = must_quench(member, 1);
    const double missing = total - energy();
    if (!(std::abs(missing) > rounding)) return;
    const double restored = round < 12 ? rescale(body.orbits, missing) : 0;
    effort_->restored += restored;
    if (restored != 0) continue;
    // The tide holds about as much as the orbit.
    effort_->restored +=
        speed_up(boost::adaptors::transform(members, std::mem_fn(&Member::body)), missing);
    return;
  }
}

Body Group::take(std::size_t index) {
  Body body = std::move(members[index].body);
  members.erase(members.begin() + static_cast<std::ptrdiff_t>(index));
  return body;
}

void Group::update(Member& member) {
  const double lag = std::exchange(member.lag, 0);
  if (!member.is_ring() || lag == 0) return;
  Orbits& orbits = member.body.orbits;
  KeplerOrbit& outer = orbits.back().kepler;
  outer = reshaped(outer, member.a, member.shape, orbits.size() == 1 ? lag : 0);
  if (orbits.size() == 1) return;
  // The multiple's own cycles leave the size of its ring alone, but not its place in the tide.
  const double before = energy();
  const double gained = effort_->gain_by_relativity;
  evolve_alone(orbits, lag, rules_, *effort_);
  member = member_of(member.body);
  effort_->restored +=
      rescale(member.body.orbits, before + (effort_->gain_by_relativity - gained) - energy());
  member = member_of(member.body);
}

void Group::update_rings() {
  for (Member& member : members) update(member);
}

/// To the outermost orbit of a body that is not among the members, and to their velocities. It
/// takes the mean orbit to the true one if `sign` is 1, and back if it is -1.
void Group::add_short_period(Body& body, double sign) {
  if (members.empty()) return;
  Orbit& orbit = body.orbits.back();
  const Ellipse ellipse(orbit.kepler);
  const Nodes nodes = inner_nodes(ellipse, short_period_nodes, Sum::short_period);
  std::array<Vec3, short_period_nodes> on_orbit{};
  for (Member& member : members) {
    Point& perturber = member.body.centre;
    const Vec3 place = separation(body.centre, perturber);
    const Vec3 field = inverse_square(place);
    Vec3 kick;
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      const Pulls pulls = pulls_between(orbit, nodes[k].at.separation, place, field);
      on_orbit[k] += perturber.gm * pulls.on_orbit;
      kick += sign * nodes[k].weight * pulls.on_perturber;
    }
    if (!member.is_pinned()) perturber.velocity += kick;
    if (!orbit.is_pinned()) body.centre.velocity -= (perturber.gm / body.centre.gm) * kick;
  }
  OrbitShape change;
  double gain = 0;
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    change += sign * nodes[k].weight * rate_under(nodes[k].at, ellipse.a, on_orbit[k]);
    gain += sign * nodes[k].weight * dot(nodes[k].at.velocity, on_orbit[k]);
  }
  const double energy = orbit.kepler.energy();
  const double growth = energy / (energy + std::clamp(gain, energy / 2, -energy / 2));
  change.j += (1 / std::sqrt(growth) - 1) * ellipse.shape.j;
  orbit.kepler = reshaped(orbit.kepler, growth * ellipse.a, ellipse.shape + change);
  effort_->work += 2.0 * short_period_nodes * static_cast<double>(members.size() + 4);
}

void Group::release(std::size_t index) {
  update(members[index]);
  const double total = energy();
  Body body = take(index);
  const Tree tree = tree_of(body);
  if (tree.size() > 1) {
    // Its parts stay averaged under each other only if it is a passer-by that has ended its peace.
    if (!can_be_secular(tree, rules_, false)) {
      for (const std::span<Orbit> part : parts_of(std::span(body.orbits.data(), tree.size()))) {
        if (!part.empty()) part.back().motion = Motion::averaged;
      }
    }
    add_swings(body.orbits, 1, rules_);
  }
  add_short_period(body, 1);
  body.orbits.back().motion = Motion::followed;
  remember(body.orbits.back());
  add_with_energy(std::move(body), total);
}

/// Joins the members that a body is made of, from the inside out.
void Group::average(const Body& body, Motion motion) {
  if (body.orbits.empty()) return;
  if (body.orbits.back().motion != Motion::followed) {
    members[index_of(body.row)].body.orbits.back().motion = motion;
    return;
  }
  for (const Body& part : split(body)) average(part, motion);
  const std::size_t first = index_of(body.orbits.back().first);
  const std::size_t second = index_of(body.orbits.back().second);
  if (std::max(first, second) == members.size()) return;
  Body whole = join(members[first].body, members[second].body);
  if (!(whole.orbits.back().kepler.energy() < 0)) return;  // Averaging its parts has just freed it.

  const double total = energy();
  take(std::max(first, second));
  take(std::min(first, second));
  add_short_period(whole, -1);
  if (whole.orbits.size() > 1) add_swings(whole.orbits, -1, rules_);
  whole.orbits.back().motion = motion;
  whole.orbits.back().record = body.orbits.back().record;
  add_with_energy(std::move(whole), total);
}

void Group::average_within(const Body& body) {
  if (body.orbits.empty() || body.orbits.back().motion != Motion::followed) return;
  const bool is_binary = body.orbits.size() == 1;
  if (is_quiet(member_of(body), thresholds::hysteresis) &&
      (is_binary || can_be_secular(tree_of(body), rules_, true))) {
    return average(body, is_binary ? Motion::averaged : Motion::secular);
  }
  for (const Body& part : split(body)) average_within(part);
}

/// Under all the members that are not among its own stars.
bool Group::is_quiet(const Member& ring, double margin) const {
  const OrbitScale scale = ring.scale();
  return std::ranges::all_of(members, [&](const Member& other) {
    if (holds(ring.body, other.body.row)) return true;
    const KeplerOrbit pass = orbit_of(ring.body.centre, other.body.centre);
    const Disturbance felt =
        disturbance(scale, other.body.centre.gm, norm(pass.separation), norm(pass.velocity));
    const bool may_meet =
        !ring.stars.is_newtonian() &&
        norm(ring.shape.j) < margin * thresholds::followed_momentum_per_tide * felt.strength;
    if (margin * felt.of_averaging() < rules_.averaging_limit() && !may_meet) return true;
    return ring.outer().motion == Motion::secular &&
           clearance(ring.outer(), orbit_between(ring.body, other.body)) >
               thresholds::least_clearance;
  });
}

/// Its precession must also outrun each passage, or it would cost the solver nothing.
bool Group::must_quench(const Member& ring, double margin) const {
  const double precession = ring.stars.precession_rate(ring.elements()) / margin;
  if (precession == 0) return false;
  const OrbitScale scale = ring.scale();
  return std::ranges::all_of(members, [&](const Member& other) {
    if (holds(ring.body, other.body.row)) return true;
    const KeplerOrbit pass = orbit_of(ring.body.centre, other.body.centre);
    const auto [strength, haste] =
        disturbance(scale, other.body.centre.gm, norm(pass.separation), norm(pass.velocity));
    return precession > scale.frequency * std::max(3 * haste, thresholds::quenching_ratio *
                                                                  strength / norm(ring.shape.j));
  });
}

/// Also starts or ends its quenching.
bool Group::stays_averaged(std::size_t index) {
  Member& ring = members[index];
  if (!is_quiet(ring, 1)) return false;
  if (ring.body.orbits.size() > 1) return can_be_secular(tree_of(ring.body), rules_, false);
  const double margin = ring.is_quenched ? 1 / thresholds::hysteresis : thresholds::hysteresis;
  if (must_quench(ring, margin) == ring.is_quenched) return true;
  // The tide's energy swings with the pericentre, and the precession's makes up for that.
  update(ring);
  const double total = energy();
  add_with_energy(take(index), total);
  std::rotate(members.begin() + static_cast<std::ptrdiff_t>(index), members.end() - 1,
              members.end());
  return true;
}

void Group::merge(const Orbit& orbit, double time) {
  const double before = energy();
  Body whole = take(index_of(orbit.first));
  if (whole.orbits.empty()) whole = join(whole, take(index_of(orbit.second)));
  members.push_back({{whole.centre, orbit.first}});
  rules_.close_range->stick(orbit);
  effort_->gain_by_collisions += energy() - before;
  effort_->collisions.push_back({orbit.first, orbit.second, orbit.share(), orbit.kepler.elements(),
                                 cross(orbit.kepler.separation, orbit.kepler.velocity), time});
}

}  // namespace kickdrift::few_body
