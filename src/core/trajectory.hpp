#pragma once

#include <algorithm>
#include <vector>

#include "kickdrift/particles.hpp"

namespace kickdrift {

/// A point of a path.
struct Knot {
  double time = 0;
  PhasePoint point;
  Vec3 acceleration;
};

/// On the quintic through two knots, which goes on smoothly beyond them.
inline PhasePoint between(const Knot& from, const Knot& to, double time) {
  const double h = to.time - from.time;
  const double t = (time - from.time) / h;
  const auto& [x, v] = from.point;
  const Vec3 a = h * from.acceleration;
  // What the parabola from the first knot misses of the second, as velocities.
  const Vec3 place = (to.point.position - x) / h - v - 0.5 * a;
  const Vec3 speed = to.point.velocity - v - a;
  const Vec3 pull = h * to.acceleration - a;
  const Vec3 c3 = 10 * place - 4 * speed + 0.5 * pull;
  const Vec3 c4 = -15 * place + 7 * speed - pull;
  const Vec3 c5 = 6 * place - 3 * speed + 0.5 * pull;
  return {x + (h * t) * (v + t * (0.5 * a + t * (c3 + t * (c4 + t * c5)))),
          v + t * (a + t * (3 * c3 + t * (4 * c4 + (5 * t) * c5)))};
}

/// The row that ends the piece of a table at `era`, on the clock of a run from `start`. The first
/// piece and the last go on for ever.
inline std::size_t row_after(const std::vector<double>& times, double era, double start) {
  const auto is_before = [&](double now, double row) { return now < row - start; };
  return std::upper_bound(times.begin() + 1, times.end() - 1, era, is_before) - times.begin();
}

/// Where a body of the field is at any time.
class Trajectory {
 public:
  virtual ~Trajectory() = default;

  /// `row` is the one of the `joints` that ends the piece to take, if there are any.
  virtual PhasePoint at(double time, std::size_t row) const = 0;

  /// The times of the table that it comes from, at which it is less smooth.
  std::vector<double> joints;
};

}  // namespace kickdrift
