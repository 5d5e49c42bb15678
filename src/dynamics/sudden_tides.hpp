#pragma once

#include "dynamics/changes.hpp"
#include "orbits/forest.hpp"

namespace kickdrift {

/// A body holds the energy of the tide on it, which a star's sudden change alters.
class SuddenTides {
 public:
  SuddenTides(const Changes& changes, double gravitational_constant, State& state)
      : constant_(gravitational_constant),
        state_(state),
        is_sudden_(state.stars.size() + changes.added.size()) {
    const bool by_user = changes.account == nullptr;  // A process names one.
    for (const Changes::Edit& edit : changes.edits) {
      const double change = std::abs(edit.mass - state.stars.mass[edit.row]);
      is_sudden_[edit.row] = by_user ? change > 0 || edit.shift != Vec3{} : change > edit.mass / 10;
    }
    for (const std::uint32_t row : changes.removed) is_sudden_.at(row) = 1;
    std::fill(is_sudden_.end() - std::ssize(changes.added.mass), is_sudden_.end(), 1);
    if (!state.collisions.empty()) is_sudden_.clear();  // The solver has seen to those.
    by_user_ = by_user;
  }

  /// Adds `sign` times the energy of the tides that have to do with those stars, but for the
  /// `gone`.
  void add(double sign, std::span<const std::uint32_t> gone) const {
    if (is_sudden_.empty()) return;
    const Particles& stars = state_.stars;
    std::vector<std::uint8_t> is_gone(stars.size());
    for (const std::uint32_t row : gone) is_gone[row] = 1;
    std::vector<std::uint32_t> sudden;
    std::vector<std::uint32_t> all;
    for (std::uint32_t row = 0; row < stars.size(); ++row) {
      if (is_gone[row] != 0 || stars.mass[row] == 0) continue;
      all.push_back(row);
      if (is_sudden_[row] != 0) sudden.push_back(row);
    }
    for (Body& body : state_.forest) {
      const orbits::Rows own = orbits::rows_of(body);
      const bool has_changed = by_user_ && std::ranges::any_of(own, [&](auto row) {
                                 return row != pinned_row && is_sudden_[row] != 0;
                               });
      for (const std::uint32_t row : has_changed ? all : sudden) {
        if (std::ranges::find(own, row) == own.end())
          add_tide(sign, orbits::star_at(stars, row, constant_).centre, body);
      }
    }
  }

 private:
  static void add_tide(double sign, const Point& other, Body& body) {
    const double distance = norm(separation(body.centre, other));
    orbits::for_each_star(body, [&](std::uint32_t /*row*/, const Point& star) {
      body.energy += sign * star.gm * other.gm * (1 / distance - 1 / norm(separation(star, other)));
    });
    if (sign > 0) body.near_tide += other.gm / (distance * distance * distance);
  }

  double constant_;
  State& state_;
  std::vector<std::uint8_t> is_sudden_;
  bool by_user_ = false;
};

}  // namespace kickdrift
