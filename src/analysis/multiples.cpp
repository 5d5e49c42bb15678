#include "analysis/multiples.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "analysis/tides.hpp"
#include "core/parallel.hpp"

namespace kickdrift {
namespace {

/// The largest tide across a multiple, over its own pull. Without such a limit, neighbours that
/// happen to move together would count.
constexpr double largest_perturbation = 0.1;

/// Enough for two binaries that meet.
constexpr std::size_t largest_group = 4;

/// A few bodies that may be a multiple.
struct Group {
  std::array<std::uint32_t, largest_group> storage{};
  std::size_t count = 0;
  double size = 0;

  std::span<const std::uint32_t> rows() const { return std::span(storage).first(count); }
  bool holds(std::uint32_t row) const { return std::ranges::count(rows(), row) > 0; }
};

/// The bodies so far. Each has the row of its heaviest part, and is looked for at that star's
/// position; `position_low` holds the way from there to its centre of mass.
class Hierarchy {
 public:
  Hierarchy(const Particles& stars, Neighbours neighbours, const Gravity& gravity)
      : bodies_{.mass = stars.mass,
                .position = stars.position,
                .velocity = stars.velocity,
                .position_low = stars.position_low,
                .origin = stars.origin},
        neighbours_(std::move(neighbours)),
        gravity_(gravity),
        pending_(neighbours_.order().begin(), neighbours_.order().end()),
        partner_(stars.size()),
        absorbed_(stars.size()),
        is_multiple_(stars.size()),
        taken_(stars.size()) {
    bodies_.position_low.resize(stars.size());
  }

  Multiples build() && {
    while (!pending_.empty()) {
      const std::vector<std::uint32_t> rows = candidates();
      std::vector<Group> groups;
      for (const std::uint32_t i : rows) take_pair(i, groups);
      for (std::size_t count = 3; count <= largest_group; ++count) {
        for (const std::uint32_t i : rows) {
          if (const auto group = resonant_group(i, count)) take(*group, groups);
        }
      }
      for (const Group& group : groups) record(group);
      for (const Group& group : groups) join(group);
      look_again();
    }
    std::ranges::sort(binaries_, {}, &Binary::first);
    return {std::move(links_), std::move(binaries_), std::move(neighbours_), std::move(absorbed_)};
  }

 private:
  /// Finds the pending bodies' partners, and returns the few that may join others, by row.
  std::vector<std::uint32_t> candidates() {
    std::vector<std::uint8_t> is_candidate(pending_.size());
    for_each_index(pending_.size(), /*grain=*/1024, [&](std::size_t k) {
      const std::uint32_t i = pending_[k];
      partner_[i] = partner_of(bodies_, neighbours_.of(i), i, gravity_);
      is_candidate[k] = partner_[i] != i || resonant_group(i, 3) || resonant_group(i, 4);
    });
    std::vector<std::uint32_t> rows;
    for (std::size_t k = 0; k < pending_.size(); ++k) {
      if (is_candidate[k] != 0) rows.push_back(pending_[k]);
    }
    std::ranges::sort(rows);
    return rows;
  }

  double mass_of(const Group& group) const {
    double mass = 0;
    for (const std::uint32_t i : group.rows()) mass += bodies_.mass[i];
    return mass;
  }

  /// The group's centre of mass, relative to body `from`.
  PhasePoint centre_of(const Group& group, std::uint32_t from) const {
    const double mass = mass_of(group);
    PhasePoint centre;
    for (const std::uint32_t i : group.rows()) {
      centre.position += (bodies_.mass[i] / mass) * bodies_.separation(from, i);
      centre.velocity += (bodies_.mass[i] / mass) * (bodies_.velocity[i] - bodies_.velocity[from]);
    }
    return centre;
  }

  /// The tide of each of the first body's other neighbours is 2 (m / M) (size / distance)^3 of the
  /// group's own pull. That diverges for a star that flies through, which in fact changes an orbit
  /// by about its mass over that of the lightest part.
  bool is_undisturbed(const Group& group) const {
    const std::uint32_t first = group.rows().front();
    const Vec3 centre = centre_of(group, first).position;
    const double mass = mass_of(group);
    double lightest = mass;
    for (const std::uint32_t i : group.rows()) lightest = std::min(lightest, bodies_.mass[i]);
    double perturbation = 0;
    for (const std::uint32_t k : neighbours_.of(first)) {
      if (group.holds(k)) continue;
      const double ratio = group.size / norm(bodies_.separation(first, k) - centre);
      perturbation += bodies_.mass[k] * std::min(2 * ratio * ratio * ratio / mass, 1 / lightest);
    }
    return perturbation < largest_perturbation && fits_in_tide(group, mass);
  }

  /// The field pulls apart what is wider than its own Jacobi radius.
  bool fits_in_tide(const Group& group, double mass) const {
    if (!gravity_.has_field()) return true;
    const Vec3 offset = bodies_.position[group.rows().front()];
    return !(group.size > jacobi_radius(gravity_.constant * mass,
                                        tidal_strength(gravity_.field, bodies_.origin, offset)));
  }

  bool is_resolved(std::uint32_t i, std::uint32_t j) const {
    return norm(bodies_.separation(i, j)) > gravity_.softening;
  }

  bool is_heavier(std::uint32_t i, std::uint32_t j) const {
    return bodies_.mass[i] > bodies_.mass[j] || (bodies_.mass[i] == bodies_.mass[j] && i < j);
  }

  void take(const Group& group, std::vector<Group>& groups) {
    for (const std::uint32_t i : group.rows()) taken_[i] = 1;
    groups.push_back(group);
  }

  void take_pair(std::uint32_t i, std::vector<Group>& groups) {
    const std::uint32_t j = partner_[i];
    const bool is_tracer = bodies_.mass[i] == 0;
    if (j == i || taken_[i] != 0 || (!is_tracer && partner_[j] != i) || !is_resolved(i, j)) return;
    const bool leads = is_tracer || is_heavier(i, j);
    const Group pair{
        {leads ? i : j, leads ? j : i}, 2, orbit_of(bodies_, i, j, gravity_).apocentre()};
    if (!is_undisturbed(pair)) return;
    if (is_tracer) {
      links_.push_back({j, i});
      absorbed_[i] = 1;
    } else {
      take(pair, groups);
    }
  }

  /// Body `i` and its nearest neighbours. There must be other stars: a few that are alone are the
  /// cluster, and not an encounter in one.
  std::optional<Group> resonant_group(std::uint32_t i, std::size_t count) const {
    const auto nearest = neighbours_.of(i);
    if (bodies_.mass[i] == 0 || nearest.size() < count) return std::nullopt;
    Group group{{i}, count};
    std::ranges::copy(nearest.first(count - 1), group.storage.begin() + 1);
    if (std::ranges::any_of(group.rows(), [&](std::uint32_t k) { return taken_[k] != 0; }))
      return std::nullopt;

    const double mass = mass_of(group);
    double products = 0;
    double kinetic = 0;
    double depth = 0;
    double widest_squared = 0;
    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const std::uint32_t j = group.storage[a];
        const std::uint32_t k = group.storage[b];
        const double product = bodies_.mass[j] * bodies_.mass[k];
        products += product;
        kinetic += product * norm_squared(bodies_.velocity[j] - bodies_.velocity[k]);
        depth += product * pull_between(bodies_, j, k, gravity_);
        widest_squared = std::max(widest_squared, norm_squared(bodies_.separation(j, k)));
      }
    }
    const double binding_energy = depth - kinetic / (2 * mass);
    group.size = std::sqrt(widest_squared);
    if (!(binding_energy > 0) || group.size <= gravity_.softening) return std::nullopt;
    // The counterpart of a semi-major axis, for a group that is caught at its closest.
    group.size = std::max(group.size, gravity_.constant * products / (2 * binding_energy));
    return is_undisturbed(group) ? std::optional(group) : std::nullopt;
  }

  void record(const Group& group) {
    const std::uint32_t first = group.rows().front();
    for (const std::uint32_t i : group.rows()) {
      if (i != first) links_.push_back({first, i});
      const std::uint32_t j = partner_[i];
      const bool are_stars = is_multiple_[i] == 0 && is_multiple_[j] == 0;
      if (i < j && partner_[j] == i && group.holds(j) && are_stars && is_resolved(i, j)) {
        binaries_.push_back(orbit_of(bodies_, i, j, gravity_));
      }
    }
  }

  void join(const Group& group) {
    const std::uint32_t heaviest =
        std::ranges::min(group.rows(), [&](auto i, auto j) { return is_heavier(i, j); });
    const PhasePoint centre = centre_of(group, heaviest);
    bodies_.mass[heaviest] = mass_of(group);
    bodies_.position_low[heaviest] += centre.position;
    bodies_.velocity[heaviest] += centre.velocity;
    is_multiple_[heaviest] = 1;
    for (const std::uint32_t i : group.rows()) absorbed_[i] = i == heaviest ? 0 : 1;
  }

  /// Only new bodies, and those that had a part of one as a neighbour, can fare differently in the
  /// next round.
  void look_again() {
    pending_.clear();
    const auto is_taken = [&](std::uint32_t i) { return taken_[i] != 0; };
    std::vector<std::uint8_t> is_pending(bodies_.size());
    for (std::uint32_t i = 0; i < bodies_.size(); ++i) {
      is_pending[i] =
          absorbed_[i] == 0 && (is_taken(i) || std::ranges::any_of(neighbours_.of(i), is_taken));
    }
    std::ranges::copy_if(neighbours_.order(), std::back_inserter(pending_),
                         [&](std::uint32_t i) { return is_pending[i] != 0; });
    std::ranges::fill(taken_, 0);
    neighbours_.search_again(bodies_, pending_, absorbed_);
  }

  Particles bodies_;
  Neighbours neighbours_;
  const Gravity& gravity_;
  std::vector<std::uint32_t> pending_;  ///< The bodies to look at in this round.
  std::vector<std::uint32_t> partner_;
  std::vector<std::uint8_t> absorbed_;
  std::vector<std::uint8_t> is_multiple_;
  std::vector<std::uint8_t> taken_;  ///< By a group of this round.
  std::vector<Link> links_;
  std::vector<Binary> binaries_;
};

}  // namespace

Multiples find_multiples(const Particles& stars, const Neighbours& neighbours,
                         const Gravity& gravity) {
  return Hierarchy(stars, neighbours, gravity).build();
}

std::vector<Binary> find_binaries(const Particles& stars, const Neighbours& neighbours,
                                  const Gravity& gravity) {
  return find_multiples(stars, neighbours, gravity).binaries;
}

}  // namespace kickdrift
