#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "core/field.hpp"
#include "core/field_clock.hpp"
#include "core/monotone_table.hpp"
#include "core/trajectory.hpp"

// How the terms of a field change. Times are in the run's units and count from time 0, while a
// FieldClock counts from the run's `start`.
namespace kickdrift {

using TideTable = MonotoneTable<6>;  ///< xx, yy, zz, xy, xz and yz.
using MassTable = MonotoneTable<1>;  ///< Shares of the stated mass.

/// From nothing to full strength, by the polynomial of Dehnen (2000).
struct Growth {
  double begins = 0;
  double duration = 0;

  /// When it begins and ends, on the clock.
  std::array<double, 2> on_clock(double start) const {
    return {begins - start, begins - start + duration};
  }

  void apply(const FieldClock& clock, double start, Pose& pose) const {
    const auto [first, last] = on_clock(start);
    if (clock.era >= last) return;
    const double x = clock.era < first ? -1 : 2 * (clock.time - first) / duration - 1;
    pose.share = ((3 * x * x - 10) * x * x + 15) * x / 16 + 0.5;
    pose.growth_rate = 15 * (1 - x * x) * (1 - x * x) / (8 * duration);
  }
};

/// Full strength until it `begins`, and then an exponential.
struct Decay {
  double begins = 0;
  double timescale = 0;

  /// It takes this many steps at least. They start at a 32nd of the timescale, and grow so that
  /// each has the same error. What is left after the last, 1e-11 of the mass, goes at once.
  static constexpr int marks = 160;
  double mark(int k) const { return -5 * timescale * std::log1p(-k / double{marks}); }

  void apply(const FieldClock& clock, double start, Pose& pose) const {
    const double first = begins - start;
    if (clock.era < first) return;
    const bool is_over = clock.era >= first + mark(marks - 1);
    pose.share = is_over ? 0 : std::exp((first - clock.time) / timescale);
    pose.growth_rate = is_over ? 0 : -pose.share / timescale;
  }
};

/// One term through time. Any potential can turn, move and change its strength.
struct TermLaw {
  FieldTerm term;
  double angle = 0;  ///< At time 0.
  double speed = 0;
  std::shared_ptr<const Trajectory> path;
  bool has_reflex = false;  ///< Whether the galaxy's centre falls toward it.

  // One of these three at most.
  std::optional<Growth> growth;
  std::optional<Decay> decay;
  std::shared_ptr<const MassTable> masses;  ///< Constant before its first row and after its last.

  std::shared_ptr<const TideTable> tensors;  ///< Of a LinearTide.

  FieldTerm at(const FieldClock& clock, double start) const {
    const double time = start + clock.time;
    FieldTerm now = term;
    now.changes = true;
    Pose& pose = now.pose;
    pose.cosine = std::cos(angle + speed * time);
    pose.sine = std::sin(angle + speed * time);
    pose.speed = speed;
    if (path) {
      const std::size_t row = path->joints.empty() ? 0 : row_after(path->joints, clock.era, start);
      const PhasePoint point = path->at(time, row);
      pose.centre = point.position;
      pose.velocity = point.velocity;
    }
    if (growth) growth->apply(clock, start, pose);
    if (decay) decay->apply(clock, start, pose);
    if (masses) {
      const std::vector<double>& times = masses->times();
      const bool is_early = clock.era < times.front() - start;
      const bool is_late = clock.era >= times.back() - start;
      const auto [share, rate] = masses->at(is_early  ? times.front()
                                            : is_late ? times.back()
                                                      : time,
                                            row_after(times, clock.era, start));
      pose.share = share[0];
      pose.growth_rate = is_early || is_late ? 0 : rate[0];
    }
    if (tensors) {
      const auto [t, rate] = tensors->at(time, row_after(tensors->times(), clock.era, start));
      now.shape = Potential(LinearTide{{{t[0], t[1], t[2]}, {t[3], t[4], t[5]}},
                                       {{rate[0], rate[1], rate[2]}, {rate[3], rate[4], rate[5]}}});
    }
    if (auto* clouds = std::get_if<Clouds>(&now.shape)) clouds->time = time;
    return now;
  }

  /// The galaxy's frame falls with its centre, so everything in it feels the opposite pull.
  FieldTerm reflex_of(const FieldTerm& now, const FieldClock& clock, double start) const {
    const auto pull_after = [&](double dt) {
      return term_acceleration(at({clock.time + dt, clock.era}, start), {}, {});
    };
    const double crossing = (norm(now.pose.centre) + now.size) / norm(now.pose.velocity);
    const double shortest = std::fmin(crossing, 1 / fastest_rate());
    // A body at rest changes its pull as slowly as it falls.
    const double fall = std::sqrt(norm(now.pose.centre) / norm(term_acceleration(now, {}, {})));
    const double dt = 1e-3 * std::fmin(shortest, fall);
    Vec3 rate;
    if (std::isnormal(dt)) {
      rate = (8 * (pull_after(dt) - pull_after(-dt)) - (pull_after(2 * dt) - pull_after(-2 * dt))) /
             (12 * dt);
    }
    FieldTerm reflex(UniformPull{-term_acceleration(now, {}, {}), -rate}, Role::ripple);
    reflex.changes = true;
    return reflex;
  }

  /// At which it turns, grows or bends an orbit. How soon a body passes depends on the stars.
  double fastest_rate() const {
    const auto* arms = std::get_if<SpiralArms>(&term.shape);
    return std::max(
        {(arms != nullptr ? arms->count : 2) * std::abs(speed), growth ? 2 / growth->duration : 0,
         masses ? masses->fastest_rate() : 0,
         tensors ? std::max(tensors->fastest_rate(), std::sqrt(tensors->largest())) : 0});
  }

  /// Adds the times on the clock, between two others, at which it is not smooth, or changes faster
  /// than such a step can follow.
  void add_cuts(double from, double to, double start, std::vector<double>& cuts) const {
    const auto is_passed = [&](double time) { return (from >= time) != (to >= time); };
    const auto cut = [&](double time) {
      if (is_passed(time)) cuts.push_back(time);
    };
    const auto cut_rows = [&](const std::vector<double>& times) {
      const std::size_t last = row_after(times, std::max(from, to), start);
      for (std::size_t row = row_after(times, std::min(from, to), start); row < last; ++row) {
        cuts.push_back(times[row] - start);
      }
    };
    if (growth) std::ranges::for_each(growth->on_clock(start), cut);
    if (path && !path->joints.empty()) cut_rows(path->joints);
    if (tensors) cut_rows(tensors->times());
    if (masses) {
      cut_rows(masses->times());
      cut(masses->times().front() - start);
      cut(masses->times().back() - start);
    }
    if (!decay) return;
    const double first = decay->begins - start;
    constexpr int last = Decay::marks - 1;
    if (std::max(from, to) < first || std::min(from, to) > first + decay->mark(last)) return;
    for (int k = 0; k <= last; ++k) {
      if (k == 0 || k == last || decay->mark(k) - decay->mark(k - 1) < std::abs(to - from)) {
        cut(first + decay->mark(k));
      }
    }
  }
};

struct FieldHistory {
  double start = 0;  ///< Of the run, where a FieldClock shows zero.
  std::vector<TermLaw> laws;

  bool empty() const { return laws.empty(); }

  /// Leaves out those that have no strength.
  void add_terms(const FieldClock& clock, Field& field) const {
    for (const TermLaw& law : laws) {
      const FieldTerm term = law.at(clock, start);
      if (term.pose.share == 0 && term.pose.growth_rate == 0) continue;
      field.push_back(term);
      if (law.has_reflex) field.push_back(law.reflex_of(term, clock, start));
    }
  }

  /// The times on a FieldClock at which a step must be cut, in its order.
  std::vector<double> cuts(double from, double to) const {
    std::vector<double> times;
    for (const TermLaw& law : laws) law.add_cuts(from, to, start, times);
    std::ranges::sort(times, {}, [&](double time) { return from < to ? time : -time; });
    times.erase(std::unique(times.begin(), times.end()), times.end());
    return times;
  }

  /// The shortest time in which a pattern, a mass or a tide changes much.
  double shortest_time() const {
    double rate = 0;
    for (const TermLaw& law : laws) rate = std::max(rate, law.fastest_rate());
    return 1 / rate;
  }
};

}  // namespace kickdrift
