#include "stellar/legs.hpp"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "kickdrift/error.hpp"

namespace kickdrift::stellar {
namespace {

using cosmic::Row;

/// Lighter single stars lose little on the main sequence, and cross it in longer steps.
constexpr double heaviest_hasty_star = 8;
constexpr double haste = 20;

/// Transfer that stops and starts again is one episode, until the donor fills less of its lobe.
constexpr double detached_filling = 0.95;

/// In Myr past `until`. No run lasts to see the end of such an episode.
constexpr double longest_episode = 3e4;

/// More than this share of the mass out of nowhere is a failure. Less is taken off again.
constexpr double most_gain = 0.01;

/// Whether a straight line from one to the other passes near all the steps between them.
bool is_near(const Knot& one, const Knot& other) {
  const auto within = [](double share, double a, double b) {
    return std::abs(a - b) <= share * std::abs(a);
  };
  return one.star.type == other.star.type && within(1e-3, one.star.mass, other.star.mass) &&
         within(0.03, one.radius, other.radius) &&
         within(0.2, one.star.rotation, other.star.rotation) &&
         std::abs(one.transfer_rate - other.transfer_rate) <=
             0.5 * std::abs(one.transfer_rate) + 1e-16;
}

bool is_near(const OrbitKnot& one, const OrbitKnot& other) {
  const auto [a, e] = one.orbit;
  return one.overflows == other.overflows &&
         std::abs(other.orbit.semi_major_axis - a) <= 3e-3 * a &&
         std::abs(other.orbit.eccentricity - e) <= 3e-3 * (1 - e);
}

/// Turns COSMIC's steps into a leg: it checks them, thins them out, and marks what happens.
class LegWriter final : public cosmic::Watcher {
 public:
  explicit LegWriter(const Origin& origin) : leg_(Leg::at_origin(origin)) {}

  std::optional<Leg> result() && {
    if (has_failed_) return std::nullopt;
    leg_.knots.shrink_to_fit();
    leg_.orbits.shrink_to_fit();
    return std::move(leg_);
  }

  void see(std::size_t side, double mass, const Collapse& collapse, Elements orbit) override {
    explosions_.at(side) = {mass, collapse, orbit};
  }

  bool see(const Row& row) override {
    if (leg_.size() == 1) {
      const Slice first = slice_of(row);
      for (std::size_t side = 0; side < leg_.sides; ++side) {
        leg_.knots[side].radius = first.stars[side].radius;
      }
    }
    if (row.kind != Row::step) {
      if (row.kind != Row::merger && !meeting_) has_failed_ |= !add(slice_of(row));
      if (!meeting_ || row.kind == Row::envelope) meeting_ = row.kind;
      if (row.kind != Row::merger) donor_ = fuller_of(row);
      return !has_failed_;
    }
    has_failed_ |= !(meeting_ || has_exploded(row) ? add_sudden(row) : add_step(row));
    const double beyond = leg_.length() - leg_.terms.until;
    return !has_failed_ && !leg_.is_final &&
           (beyond < 0 || (is_in_episode_ && beyond < longest_episode));
  }

 private:
  struct Slice {
    std::array<Knot, 2> stars;
    OrbitKnot orbit;

    double mass() const { return stars[0].star.mass + stars[1].star.mass; }
    std::array<Aftermath, 2> parties() const {
      return {{{stars[0].star.type, stars[0].star.mass}, {stars[1].star.type, stars[1].star.mass}}};
    }
  };

  struct Explosion {
    double mass = 0;
    Collapse collapse;
    Elements orbit;
  };

  static std::size_t fuller_of(const Row& row) { return row.filling[1] > row.filling[0] ? 1 : 0; }
  static bool is_whole(const std::array<Knot, 2>& stars) {
    return stars[0].star.type != Type::none && stars[1].star.type != Type::none;
  }

  Slice slice(std::size_t k) const {
    if (!leg_.is_pair()) return {{leg_.knots[k]}};
    return {{leg_.knot(k, 0), leg_.knot(k, 1)}, leg_.orbits[k]};
  }
  Slice last() const { return slice(leg_.size() - 1); }

  /// COSMIC gives a donor the radius that it would have alone, and rates that include the winds.
  Slice slice_of(const Row& row) const {
    const bool is_pair = leg_.is_pair() && is_whole(row.stars);
    const bool overflows = is_pair && row.filling[fuller_of(row)] > 1;
    Slice found{row.stars, {is_pair ? row.orbit : Elements{}, overflows}};
    for (std::size_t side = 0; side < 2; ++side) {
      Knot& knot = found.stars[side];
      if (is_pair && row.filling[side] > 1) knot.radius /= row.filling[side];
      const bool gives = is_pair && (overflows || is_transferring_) && side == fuller_of(row);
      if (!gives) knot.transfer_rate = is_pair ? std::max(knot.transfer_rate, 0.0F) : 0;
    }
    return found;
  }

  bool has_exploded(const Row& row) const {
    const bool has_vanished =
        leg_.is_pair() ? !is_whole(row.stars) : row.stars[0].star.type == Type::none;
    return has_vanished || explosions_[0] || explosions_[1];
  }

  bool is_sound(const Slice& next) const {
    const auto [a, e] = next.orbit.orbit;
    if (leg_.is_pair() && is_whole(next.stars) && !(a > 0 && a < HUGE_VAL && e >= 0 && e < 1)) {
      return false;
    }
    return std::ranges::all_of(next.stars, [](const Knot& knot) {
      const Star& star = knot.star;
      return star.type == Type::none ||
             (star.type < Type::none && star.mass > 0 && star.track_mass > 0 && knot.radius > 0 &&
              std::isfinite(knot.time + star.mass + star.track_mass + star.core_mass + star.age +
                            star.rotation + knot.radius + knot.transfer_rate));
    });
  }

  void drop_last() {
    leg_.knots.resize(leg_.knots.size() - leg_.sides);
    if (leg_.is_pair()) leg_.orbits.pop_back();
  }

  /// Returns whether it can be believed. A knot that `is_loose` may give way to the next.
  bool add(Slice next, bool is_loose = false) {
    if (!is_sound(next)) return false;
    // COSMIC steps back to find the start of an overflow.
    const double time =
        std::max(next.stars[0].time, leg_.marks.empty() ? 0 : leg_.marks.back().time);
    next.stars[0].time = next.stars[1].time = time;
    while (leg_.length() > time) {
      drop_last();
      is_last_loose_ = false;
    }
    if (const double gain = next.mass() - last().mass(); gain > 0) {
      if (gain > most_gain * next.mass() && is_whole(next.stars)) return false;
      next.stars[next.stars[1].star.mass > next.stars[0].star.mass ? 1 : 0].star.mass -= gain;
    }
    if (is_loose && is_last_loose_) {
      const Slice fixed = slice(leg_.size() - 2);
      if (is_near(fixed.stars[0], next.stars[0]) && is_near(fixed.stars[1], next.stars[1]) &&
          last().stars[0].star.type == next.stars[0].star.type &&
          (!leg_.is_pair() || is_near(fixed.orbit, next.orbit))) {
        drop_last();
      }
    }
    leg_.knots.insert(leg_.knots.end(), next.stars.begin(), next.stars.begin() + leg_.sides);
    if (leg_.is_pair()) leg_.orbits.push_back(next.orbit);
    is_last_loose_ = is_loose;
    return true;
  }

  bool add_step(const Row& row) {
    const Slice next = slice_of(row);
    if (next.orbit.overflows && !is_transferring_) return begin_transfer(next, fuller_of(row));
    if (!add(next, /*is_loose=*/next.orbit.overflows == is_transferring_)) return false;
    if (!next.orbit.overflows) end_transfer();
    is_in_episode_ &= row.filling[fuller_of(row)] > detached_filling;
    return true;
  }

  /// The orbit jumps to a circle through its pericentre.
  bool begin_transfer(const Slice& next, std::size_t donor) {
    Slice before = next;
    const double e = last().orbit.orbit.eccentricity;
    before.orbit = {{next.orbit.orbit.semi_major_axis / (1 - e), e}};
    if (!add(before) || !add(next)) return false;
    if (is_in_episode_ && donor == donor_ &&
        leg_.marks.back().kind == EventKind::mass_transfer_end) {
      leg_.marks.pop_back();
    } else {
      leg_.marks.push_back(mark(EventKind::mass_transfer, donor, before, next));
    }
    is_transferring_ = is_in_episode_ = true;
    donor_ = donor;
    return true;
  }

  /// An overflow that ran away at once was no transfer.
  void end_transfer() {
    if (!std::exchange(is_transferring_, false)) return;
    const Mark begin = leg_.marks.back();
    if (begin.time == leg_.length() && meeting_) return leg_.marks.pop_back();
    Mark end = mark(EventKind::mass_transfer_end, begin.side, last(), last());
    end.before = begin.before;
    end.orbit_before = begin.orbit_before;
    leg_.marks.push_back(end);
  }

  Mark mark(EventKind kind, std::size_t side, const Slice& before, const Slice& after) const {
    return {kind,
            leg_.length(),
            side,
            before.parties(),
            after.parties(),
            before.orbit.orbit,
            after.orbit.orbit};
  }

  /// The stars as they were just before any of them exploded.
  Slice unexploded(const Row& row, bool has_merged) {
    const Slice before = last();
    Slice found = slice_of(row);
    for (std::size_t side = 0; side < leg_.sides; ++side) {
      Knot& knot = found.stars[side];
      std::optional<Explosion>& explosion = explosions_[side];
      if (!explosion && !has_merged && knot.star.type == Type::none) {  // A thermonuclear one.
        explosion = {before.stars[side].star.mass, {}, before.orbit.orbit};
      }
      if (!explosion) continue;
      const double time = knot.time;
      knot = before.stars[side];
      knot.time = time;
      knot.star.mass = explosion->mass;
      if (!has_merged && leg_.is_pair()) found.orbit = {explosion->orbit};
    }
    return found;
  }

  /// A common envelope, a merger, an explosion, or one after another.
  bool add_sudden(const Row& row) {
    const auto is_swallowed = [&](std::size_t side) {
      return row.stars[side].star.type == Type::none && !explosions_[side];
    };
    const bool has_merged = meeting_ && (is_swallowed(0) || is_swallowed(1));
    const Slice before = last();
    const Slice met = unexploded(row, has_merged);
    leg_.is_final = has_merged || explosions_[0] || explosions_[1];
    if (meeting_) end_transfer();
    if (!add(met)) return false;
    if (meeting_) {
      const bool is_torn =
          is_compact(before.stars[0].star.type) != is_compact(before.stars[1].star.type);
      const EventKind kind = meeting_ == Row::envelope ? EventKind::common_envelope
                             : is_torn                 ? EventKind::disruption
                                                       : EventKind::collision;
      leg_.marks.push_back(mark(kind, donor_, before, last()));
    }
    end_transfer();
    meeting_.reset();
    is_in_episode_ = false;
    if (!leg_.is_final) return !met.orbit.overflows || begin_transfer(met, fuller_of(row));

    const Slice progenitors = last();
    Slice left = slice_of(row);
    left.orbit = progenitors.orbit;
    if (!add(left)) return false;
    for (std::size_t side = 0; side < leg_.sides; ++side) {
      if (!explosions_[side]) continue;
      leg_.marks.push_back(mark(EventKind::supernova, side, progenitors, last()));
      leg_.marks.back().collapse = explosions_[side]->collapse;
    }
    return true;
  }

  Leg leg_;
  std::array<std::optional<Explosion>, 2> explosions_;
  std::optional<Row::Kind> meeting_;  ///< How the stars have run into each other in this step.
  std::size_t donor_ = 0;
  bool is_transferring_ = false;
  bool is_in_episode_ = false;
  bool is_last_loose_ = false;
  bool has_failed_ = false;
};

}  // namespace

Leg work_out(const Model& model, const Origin& origin) {
  const Star& first = origin.stars.front();
  if (first.guide == Star::table) return follow_track(model, origin);
  const bool is_pair = origin.stars.size() == 2;
  for (int attempt = 0; attempt < Model::attempts; ++attempt) {
    cosmic::Setting setting = model.setting(attempt);
    setting.pace *= origin.terms.pace;
    setting.seed = origin.terms.seed;
    if (!is_pair && has_hydrogen(first.type) && first.mass < heaviest_hasty_star) {
      setting.haste = haste;
    }
    LegWriter writer(origin);
    if (!cosmic::evolve(setting, {first, is_pair ? origin.stars[1] : Star{}}, origin.terms.orbit,
                        writer)) {
      continue;
    }
    if (std::optional<Leg> leg = std::move(writer).result()) return std::move(*leg);
  }
  throw AccuracyError("COSMIC cannot evolve " + describe(origin));
}

std::string describe(const Origin& origin) {
  std::string text;
  for (const Star& star : origin.stars) {
    text += fmt::format("{}a {} (mass {}, mass0 {}, core {}, age {} Myr, spin {}/yr)",
                        text.empty() ? "" : " and ", name_of(star.type), star.mass, star.track_mass,
                        star.core_mass, star.age, star.rotation);
  }
  const auto [a, e] = origin.terms.orbit;
  return origin.stars.size() == 1 ? text
                                  : fmt::format("{} with a = {} Rsun and e = {}", text, a, e);
}

}  // namespace kickdrift::stellar
