#include <map>

#include "processes/bodies.hpp"
#include "processes/stellar.hpp"
#include "stellar/collisions.hpp"

namespace kickdrift {
namespace {

EventKind kind_of_merger(stellar::Type one, stellar::Type other) {
  if (stellar::is_disruption(one, other)) return EventKind::disruption;
  return stellar::is_compact(one) ? EventKind::gw_merger : EventKind::collision;
}

class Mergers final : public Process {
 public:
  explicit Mergers(SharedPopulation population) : population_(std::move(population)) {}

  bool acts_at_outputs() const override { return true; }

  void begin(const Moment& now, Notes& notes) const override { notes.stellar_time = now.time(); }

  Changes act(const Moment& now, Notes& notes) const override {
    const State& state = now.state;
    Changes changes{.account = &EnergyBudget::collisions};
    if (state.collisions.empty()) return changes;
    changes.lives = state.lives;
    // The solver has given each product the mass, the place and the motion of both its parts.
    std::map<std::uint32_t, Changes::Edit> products;
    const std::vector<double> sums = masses_after(state);
    for (std::size_t k = 0; k < state.collisions.size(); ++k) {
      const Collision& collision = state.collisions[k];
      const auto mass_of = [&](std::uint32_t row, double share) {
        const auto earlier = products.find(row);
        return earlier != products.end() ? earlier->second.mass : share * sums[k];
      };
      const std::array masses{mass_of(collision.row, 1 - collision.share),
                              mass_of(collision.other_row, collision.share)};
      Changes::Edit& product = products[collision.row];
      product.row = collision.row;
      changes.events.push_back(
          merge(now, collision, masses, notes.stellar_time, changes.lives, product));
      products.erase(collision.other_row);
      changes.removed.push_back(collision.other_row);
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

  /// The stars merge as they were at `stellar_time`, which is the time of their masses.
  Event merge(const Moment& now, const Collision& collision, std::array<double, 2> masses,
              double stellar_time, std::vector<Life>& lives, Changes::Edit& product) const {
    const std::vector<std::uint64_t>& ids = now.state.stars.ids;
    const std::uint32_t i = collision.row;
    const std::uint32_t j = collision.other_row;
    Event event = event_of(now, kind_of_merger(lives[i].type, lives[j].type), {i, i});
    event.star = {ids[i], masses[0], lives[i].type};
    event.other = Participant{ids[j], masses[1], lives[j].type};
    event.before = collision.orbit;
    event.encounter_time = now.timeline.start + RunUnits{true}.to_clock(collision.time);

    const stellar::Merger merger =
        population_->merge(lives[i], lives[j], ids[i], collision.axis, stellar_time);
    lives[i] = merger.life;
    product.mass = merger.mass;
    product.kick += merger.recoil;
    event.star_after = Aftermath{merger.life.type, merger.mass};
    if (merger.life.type == stellar::Type::black_hole) event.spin = norm(merger.life.spin);
    if (event.kind == EventKind::gw_merger) event.kick = norm(merger.recoil);
    return event;
  }

  SharedPopulation population_;
};

}  // namespace

std::unique_ptr<Process> make_mergers(SharedPopulation population) {
  return std::make_unique<Mergers>(std::move(population));
}

}  // namespace kickdrift
