// Splines through values on uneven nodes, which ascend.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

namespace kickdrift::fields {

using Values = std::vector<double>;

/// A square system whose entries lie within `half_width` of the diagonal, and that needs no pivots.
class BandSystem {
 public:
  BandSystem(int size, int half_width)
      : size_(size), half_(half_width), entries_(index(size, size)) {}

  double& at(int row, int column) { return entries_[index(row, column)]; }

  /// Once, before any `solve`.
  void factorise();
  /// Replaces the right-hand side by the solution.
  void solve(std::span<double> values) const;

 private:
  std::size_t index(int row, int column) const {
    return static_cast<std::size_t>(row) * (2 * half_ + 1) + (half_ + column - row);
  }

  int size_;
  int half_;
  Values entries_;
};

/// At the nodes of the cubic spline. An end whose slope is not given has no curvature.
Values cubic_slopes(const Values& x, const Values& y, std::optional<double> first = {},
                    std::optional<double> last = {});

/// At the nodes of the cubic spline that has these `slopes`.
Values cubic_curvatures(const Values& x, const Values& y, const Values& slopes);

/// At the nodes of the quintic spline with these slopes, a continuous third derivative, and no
/// fourth at its ends.
Values quintic_curvatures(const Values& x, const Values& y, const Values& slopes);

/// What the value, the slope and the curvature at the two ends of a cell add to a quintic at a
/// point.
struct QuinticWeights {
  QuinticWeights(const Values& nodes, double x);

  std::size_t cell;
  std::array<std::array<double, 3>, 2> of{};
};

}  // namespace kickdrift::fields
