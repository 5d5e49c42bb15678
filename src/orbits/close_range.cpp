#include "orbits/close_range.hpp"

#include <numbers>

#include "core/constants.hpp"
#include "core/pairs/peters.hpp"

namespace kickdrift::orbits {
namespace {

/// In GM/c², which makes 10 au for each Msun. A wider orbit turns by under a radian in a Gyr.
constexpr double widest_relativistic = 1e9;

/// From here on nearly all the turning and the radiation of an orbit are at its pericentre.
constexpr double impulsive_eccentricity = 0.8;

/// Two stars have merged once they stay within so many G/c² times their reduced mass, where their
/// energy would drown the cluster's. Two equal black holes have a few years to live there.
constexpr double plunge_radius = 6000;

double period_of(double gm, double semi_major_axis) {
  return 2 * std::numbers::pi / mean_motion(gm, semi_major_axis);
}

/// The time since the first pericentre of the last `elapsed`, if there was one.
std::optional<double> since_pericentre(const KeplerOrbit& orbit, double elapsed) {
  const double a = orbit.semi_major_axis();
  const double period = a > 0 ? period_of(orbit.gm, a) : HUGE_VAL;
  double since = -pass_pericentre(orbit).duration / 2;
  if (since < 0) since += period;
  if (!(since < elapsed)) return period <= elapsed ? std::optional(elapsed) : std::nullopt;
  return elapsed - std::fmod(elapsed - since, period);
}

/// The conic in the same plane, turned by `turn`, whose semi-latus rectum p and eccentricity are so
/// many times this one's, at the same true anomaly f. It follows from p / r = 1 + e cos f.
KeplerOrbit bent(const KeplerOrbit& orbit, double p_ratio, double e_ratio, double turn) {
  const Vec3 axis = cross(orbit.separation, orbit.velocity);
  const double r = norm(orbit.separation);
  const double momentum = norm(axis);
  const double p = momentum * momentum / orbit.gm;
  const double new_r = p * p_ratio / (p / r + (e_ratio - 1) * (p / r - 1));
  const Vec3 out = orbit.separation / r;
  const Vec3 ahead = cross(axis, out) / momentum;
  const Vec3 new_out = std::cos(turn) * out + std::sin(turn) * ahead;
  const Vec3 new_ahead = std::cos(turn) * ahead - std::sin(turn) * out;
  return {orbit.gm, new_r * new_out,
          dot(orbit.velocity, out) * e_ratio / std::sqrt(p_ratio) * new_out +
              momentum * std::sqrt(p_ratio) / new_r * new_ahead};
}

double semi_latus_rectum(Elements orbit) {
  return orbit.semi_major_axis * (1 - orbit.eccentricity) * (1 + orbit.eccentricity);
}

}  // namespace

std::optional<double> since_contact(const KeplerOrbit& orbit, double contact, double elapsed) {
  const double momentum2 = norm_squared(cross(orbit.separation, orbit.velocity));
  if (!(momentum2 < contact * (contact * norm_squared(orbit.velocity) + 2 * orbit.gm) &&
        orbit.pericentre() < contact)) {
    return std::nullopt;
  }
  const std::optional<double> since = since_pericentre(orbit, elapsed);
  return since || norm(orbit.separation) >= contact ? since : 0;
}

ClosePair::ClosePair(const Extent& first, const Extent& second, bool has_relativity)
    : masses_{first.gm, second.gm, constants::speed_of_light} {
  if (first.gm == 0 || second.gm == 0) return;  // A tracer passes through anything.
  has_relativity_ = has_relativity;
  radiates_ = first.pair == 0 || first.pair != second.pair;
  const double c = masses_.c;
  contact_ = contact_distance(first, second, c);
  plunge_ = plunge_radius / (c * c) * first.gm * second.gm / masses_.gm();
}

bool ClosePair::is_relativistic(double semi_latus_rectum) const {
  const double size = semi_latus_rectum * masses_.c * masses_.c;
  return has_relativity_ && size > masses_.gm() && size < widest_relativistic * masses_.gm();
}

double ClosePair::precession_rate(Elements orbit) const {
  if (!is_relativistic(semi_latus_rectum(orbit))) return 0;
  return kickdrift::precession_rate(masses_, orbit.semi_major_axis, orbit.eccentricity);
}

Elements ClosePair::decay_rates(Elements orbit) const {
  return radiates_ && is_relativistic(semi_latus_rectum(orbit)) ? peters::rates(masses_, orbit)
                                                                : Elements{0, 0};
}

ClosePair::Decay ClosePair::decay(Elements orbit, double elapsed) const {
  const double rate = precession_rate(orbit);
  if (rate == 0) return {orbit};
  const Elements next = radiates_ ? peters::step(masses_, orbit, elapsed) : orbit;
  return {next, (rate + precession_rate(next)) / 2 * elapsed};
}

bool ClosePair::merges_on(Elements orbit) const {
  const auto [a, e] = orbit;
  return contact_ > 0 && (a * (1 - e) < contact_ || a * (1 + e) < plunge_);
}

double ClosePair::time_until_merger(Elements orbit, double elapsed) const {
  if (merges_on(orbit)) return 0;
  double apart = 0;
  double merged = elapsed;
  while (merged - apart > 1e-9 * elapsed) {
    const double middle = (apart + merged) / 2;
    (merges_on(decay(orbit, middle).orbit) ? merged : apart) = middle;
  }
  return merged;
}

// The eccentricity follows from e² = 1 + 2 E p / GM.
KeplerOrbit ClosePair::after_passage(const KeplerOrbit& orbit) const {
  const double momentum = norm(cross(orbit.separation, orbit.velocity));
  const double p = momentum * momentum / orbit.gm;
  const double e = orbit.eccentricity();
  const peters::Loss loss = radiates_ ? peters::loss_in_passage(masses_, p, e) : peters::Loss{};
  const double p_ratio = std::pow(1 - loss.angular_momentum / momentum, 2);
  const double change = 2 * p / orbit.gm * (orbit.energy() * (p_ratio - 1) - loss.energy * p_ratio);
  return bent(orbit, p_ratio, std::sqrt(1 + change / (e * e)), precession_in_passage(masses_, p));
}

std::optional<ClosePair::Outcome> ClosePair::after(const KeplerOrbit& orbit, double elapsed) const {
  if (const auto since = since_contact(orbit, contact_, elapsed)) return Outcome{orbit, since};
  const double momentum2 = norm_squared(cross(orbit.separation, orbit.velocity));
  if (!is_relativistic(momentum2 / orbit.gm)) return std::nullopt;

  const Elements before = orbit.elements();
  const auto [a, e] = before;
  if (a > 0 && e < 1 && (e < impulsive_eccentricity || period_of(orbit.gm, a) <= elapsed)) {
    const auto [next, turn] = decay(before, elapsed);
    if (merges_on(next)) return Outcome{orbit, elapsed - time_until_merger(before, elapsed)};
    return Outcome{bent(orbit, semi_latus_rectum(next) / semi_latus_rectum(before),
                        e > 0 ? next.eccentricity / e : 1, turn)};
  }
  if (!since_pericentre(orbit, elapsed)) return std::nullopt;
  return Outcome{after_passage(orbit)};
}

CloseRange::CloseRange(std::span<const Life> lives, ClosePhysics physics)
    : has_relativity_(physics.relativity) {
  if (!physics.any()) return;
  for (const Life& life : lives) {
    // Without collisions a star has no size, and merges only as a black hole would.
    extents_.push_back({0, physics.collisions ? life.radius * constants::solar_radius_in_pc : 0,
                        !physics.collisions || stellar::is_compact(life.type), life.pair()});
  }
}

double CloseRange::relativistic_size() const {
  constexpr double c = constants::speed_of_light;
  return has_relativity_ ? widest_relativistic / (c * c) : 0;
}

ClosePair CloseRange::pair_of(const Orbit& orbit) const {
  if (!any() || orbit.is_pinned()) return {};
  Extent first = extents_[orbit.first];
  Extent second = extents_[orbit.second];
  first.gm = orbit.first_gm;
  second.gm = orbit.second_gm;
  return {first, second, has_relativity_};
}

void CloseRange::stick(const Orbit& orbit) {
  Extent& first = extents_[orbit.first];
  const Extent& second = extents_[orbit.second];
  first.is_compact |= second.is_compact;
  first.radius = first.is_compact ? 0 : std::max(first.radius, second.radius);
}

}  // namespace kickdrift::orbits
