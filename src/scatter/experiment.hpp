#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "scatter/hierarchy.hpp"

namespace kickdrift::scattering {

inline constexpr std::size_t most_stars = 4;

struct Star : Point {
  double radius = 0;
};

enum class Outcome : std::uint8_t { flyby, exchange, ionisation, triple, merger, unresolved };

inline constexpr auto outcome_names = std::to_array<std::string_view>(
    {"flyby", "exchange", "ionisation", "triple", "merger", "unresolved"});

/// Stars 0 and 1 are a binary, and so are 2 and 3 if there are four. One that has no mass is not
/// there.
using Stars = std::array<Star, most_stars>;

/// A bound orbit. A multiple that is on it goes by the least of its stars' numbers.
struct FinalOrbit {
  std::array<std::int64_t, 2> stars{-1, -1};
  Elements elements;
};

struct Result {
  Outcome outcome = Outcome::unresolved;
  Stars stars;
  std::array<FinalOrbit, 2> orbits;  ///< The tighter first.
  double speed = not_defined;        ///< At infinity, if just two bodies or multiples part.
  double time = 0;
  double energy_change = 0;  ///< Times G, less what collisions and relativity have taken.
};

/// One encounter: all that happens to it between the steps of its bodies.
///
/// A binary that feels next to no tide sleeps as one body, and follows Kepler's equation. So a long
/// excursion of a third star costs only a few steps.
class Experiment {
 public:
  /// With relativity, velocities are in km/s.
  Experiment(const Stars& stars, bool has_relativity);

  /// Stars, and sleeping binaries in the place of their first. The caller moves them.
  Stars& bodies() { return bodies_; }
  void let_pass(double duration) { time_ += duration; }

  /// Whether the bodies have been changed here since the last call.
  bool take_change() { return std::exchange(has_changed_, false); }

  /// Collisions and relativity, after a single step of this length.
  void correct_at_close_range(double step);

  /// Lets binaries sleep or wakes them. Returns true, with all awake, if the encounter is over.
  bool review();

  /// The longest time that may pass before the next review.
  double horizon() const;

  /// A step that is about right for the bodies.
  double first_step() const;

  Result finish(bool is_resolved);

 private:
  struct Sleeper {
    Star first;  ///< For their masses and sizes.
    Star second;
    std::uint32_t second_row;
    KeplerOrbit orbit;
    double since = 0;
  };

  bool is_single(std::size_t i) const { return bodies_[i].gm > 0 && !sleepers_[i]; }
  Hierarchy hierarchy() const;
  long double energy() const;
  double tide_on_binary(RowPair rows, double apocentre) const;
  void review_binary(const Orbit& binary);
  bool will_collide(const Orbit& binary) const;
  void put_to_sleep(std::size_t first, std::size_t second);
  void wake(std::size_t first);
  void correct_pair(std::size_t first, std::size_t second, double elapsed);

  Stars bodies_;
  std::array<std::optional<Sleeper>, most_stars> sleepers_;
  bool has_relativity_;
  std::size_t first_binaries_;
  double time_ = 0;
  long double expected_energy_;
  bool has_changed_ = true;
  bool has_merged_ = false;
  bool has_dissipated_ = false;
};

}  // namespace kickdrift::scattering
