#include <algorithm>
#include <map>

#include "processes/bodies.hpp"
#include "processes/life_events.hpp"
#include "processes/stellar.hpp"
#include "stellar/collisions.hpp"

namespace kickdrift {
namespace {

EventKind kind_of_merger(stellar::Type one, stellar::Type other) {
  if (stellar::is_disruption(one, other)) return EventKind::disruption;
  return stellar::is_compact(one) ? EventKind::gw_merger : EventKind::collision;
}

using Products = std::map<std::uint32_t, Changes::Edit>;

class Mergers final : public Process {
 public:
  explicit Mergers(SharedPopulation population) : population_(std::move(population)) {}

  bool acts_at_outputs() const override { return true; }

  Changes act(const Moment& now, Notes& /*notes*/) const override {
    const State& state = now.state;
    Changes changes{.account = &EnergyBudget::collisions};
    if (state.collisions.empty()) return changes;
    changes.lives = state.lives;
    std::vector<std::uint32_t> met;
    for (const Collision& each : state.collisions)
      met.insert(met.end(), {each.row, each.other_row});
    changes.events = transfers_ended_by(now, met);
    // The solver has given each product the mass, the place and the motion of both its parts.
    Products products;
    const std::vector<double> sums = masses_after(state);
    for (std::size_t k = 0; k < state.collisions.size(); ++k) {
      const Collision& collision = state.collisions[k];
      const auto mass_of = [&](std::uint32_t row, double share) {
        const auto earlier = products.find(row);
        return earlier != products.end() ? earlier->second.mass : share * sums[k];
      };
      const std::array masses{mass_of(collision.row, 1 - collision.share),
                              mass_of(collision.other_row, collision.share)};
      const bool is_hit_again = std::ranges::any_of(
          std::span(state.collisions).subspan(k + 1), [&](const Collision& later) {
            return later.row == collision.row || later.other_row == collision.row;
          });
      merge(now, collision, masses, is_hit_again, products, changes);
    }
    for (const auto& [row, product] : products) changes.edits.push_back(product);
    remove_vanished(state.stars, changes);
    return changes;
  }

 private:
  /// Of the two stars of each collision together. A product may have been hit again.
  static std::vector<double> masses_after(const State& state) {
    std::map<std::uint32_t, double> mass;
    std::vector<double> sums(state.collisions.size());
    for (std::size_t k = sums.size(); k-- > 0;) {
      const Collision& each = state.collisions[k];
      sums[k] = mass.try_emplace(each.row, state.stars.mass[each.row]).first->second;
      mass[each.row] = (1 - each.share) * sums[k];
      mass[each.other_row] = each.share * sums[k];
    }
    return sums;
  }

  /// The stars meet as they were at the start of the interval, which is the time of their masses.
  void merge(const Moment& now, const Collision& collision, std::array<double, 2> masses,
             bool must_merge, Products& products, Changes& changes) const {
    const Particles& stars = now.state.stars;
    std::vector<Life>& lives = changes.lives;
    const std::uint32_t i = collision.row;
    const std::uint32_t j = collision.other_row;
    Event event = event_of(now, kind_of_merger(lives[i].type, lives[j].type), {i, i});
    event.star = {stars.ids[i], masses[0], lives[i].type};
    event.other = Participant{stars.ids[j], masses[1], lives[j].type};
    event.before = collision.orbit;
    event.encounter_time = now.timeline.start + RunUnits{true}.to_clock(collision.time);

    const stellar::Merger merger =
        population_->merge({lives[i], stars.ids[i], masses[0]}, {lives[j], stars.ids[j], masses[1]},
                           in_rsun(collision.orbit), collision.axis, must_merge);
    Changes::Edit& product = products[i];
    product = {i, merger.masses[0], product.kick + merger.kicks[0]};
    event.star_after = Aftermath{lives[i].type, product.mass};
    if (lives[i].type == stellar::Type::black_hole) event.spin = norm(lives[i].spin);
    if (event.kind == EventKind::gw_merger) event.kick = norm(merger.kicks[0]);
    if (merger.masses[1] > 0) {
      products[j] = {j, merger.masses[1], merger.kicks[1]};
      set_apart(stars, in_pc(merger.orbit), collision.axis, product, products[j]);
      event.kind = EventKind::common_envelope;
      event.other_after = Aftermath{lives[j].type, merger.masses[1]};
      event.after = in_pc(merger.orbit);
      if (!is_giant(event.star.type.value())) {
        std::swap(event.star, event.other.value());
        std::swap(event.star_after, event.other_after);
      }
    } else {
      products.erase(j);
      changes.removed.push_back(j);
    }
    changes.events.push_back(event);
    if (!merger.supernova) return;
    const std::size_t side = merger.masses[1] > 0 ? merger.supernova->side : 0;
    const std::uint32_t row = side == 0 ? i : j;
    changes.events.push_back(supernova_event(now, {row, row}, *merger.supernova,
                                             event.encounter_time, merger.kicks.at(side),
                                             lives[row].spin));
  }

  /// Puts two cores at the apocentre of their orbit, about the place where the first row is.
  static void set_apart(const Particles& stars, Elements orbit, Vec3 axis, Changes::Edit& one,
                        Changes::Edit& other) {
    const auto [a, e] = orbit;
    const double mass = one.mass + other.mass;
    const Vec3 pole = axis == Vec3{} ? Vec3{0, 0, 1} : axis / norm(axis);
    const orbits::Ellipse ellipse(constants::gravity * mass, a, {{}, pole});
    const Vec3 separation = a * (1 + e) * ellipse.pericentre;
    const Vec3 velocity =
        std::sqrt(ellipse.gm / a * (1 - e) / (1 + e)) * cross(pole, ellipse.pericentre);
    one.shift = -other.mass / mass * separation;
    one.kick -= other.mass / mass * velocity;
    other.shift = stars.separation(other.row, one.row) + one.mass / mass * separation;
    other.kick += stars.velocity[one.row] - stars.velocity[other.row] + one.mass / mass * velocity;
  }

  SharedPopulation population_;
};

}  // namespace

std::unique_ptr<Process> make_mergers(SharedPopulation population) {
  return std::make_unique<Mergers>(std::move(population));
}

}  // namespace kickdrift
