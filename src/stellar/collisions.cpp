#include "stellar/collisions.hpp"

#include "stellar/legs.hpp"

namespace kickdrift::stellar {
namespace {

/// COSMIC knows only bound orbits. This one has a hundredth of the binding energy of a grazing
/// circle.
constexpr double most_eccentric = 0.99;

Star swallowed(const Model& model, const Star& compact, const Star& other) {
  if (is_compact(other.type)) {
    const double mass = compact.mass + other.mass;
    const bool stays = compact.type == Type::neutron_star && mass <= model.settings.flags["mxns"];
    return {stays ? Type::neutron_star : Type::black_hole, Star::cosmic, mass, mass, mass};
  }
  if (compact.type == Type::neutron_star) return compact;
  return with_mass(model, compact, compact.mass + model.settings.swallowed_fraction * other.mass);
}

/// By COSMIC, which mixes dwarfs and takes giants through a common envelope.
Wreck touch(const Model& model, const std::array<Star, 2>& stars, Terms terms) {
  const auto [a, e] = terms.orbit;
  const double touching = appearance(model, stars[0]).radius + appearance(model, stars[1]).radius;
  const double pericentre = std::fmin(std::fmax(a * (1 - e), 0.01 * touching), 0.95 * touching);
  const double bound = std::fmin(e, most_eccentric);
  terms.orbit = {pericentre / (1 - bound), bound};
  terms.until = 1e-9;
  const Leg leg = work_out(model, {{stars[0], stars[1]}, terms});

  // The leg of two cores that survive goes on for a while.
  std::size_t k = 0;
  while (k + 1 < leg.size() && leg.knot(k + 1, 0).time == 0) ++k;
  Wreck wreck{{leg.knot(k, 0).star, leg.knot(k, 1).star}, leg.orbits[k].orbit};
  for (const Mark& mark : leg.marks) {
    if (mark.kind == EventKind::supernova && mark.time == 0) wreck.supernova = mark;
  }
  return wreck;
}

}  // namespace

Wreck collide(const Model& model, std::array<Star, 2> stars, Terms terms, bool must_merge) {
  for (Star& star : stars) star = off_track(model, star);
  const auto [early, late] = std::minmax(stars[0], stars[1], [](const Star& a, const Star& b) {
    return std::pair(a.type, a.mass) < std::pair(b.type, b.mass);
  });
  if (is_compact(late.type) && !is_giant(early.type)) return {{swallowed(model, late, early)}};

  Wreck wreck = touch(model, stars, terms);
  auto& [one, other] = wreck.stars;
  if (one.type == Type::none) std::swap(one, other);
  if (other.type != Type::none) {
    // Each envelope leaves lighter stars, so this ends.
    const bool is_stripped = one.mass + other.mass < stars[0].mass + stars[1].mass;
    terms.orbit = {0, 0};
    return must_merge && is_stripped ? collide(model, wreck.stars, terms, must_merge) : wreck;
  }
  if (const double lost = model.settings.mass_loss_fraction; lost > 0 && !is_remnant(one.type)) {
    one = with_mass(model, one, std::max((1 - lost) * one.mass, 1.01 * one.core_mass));
  }
  return wreck;
}

}  // namespace kickdrift::stellar
