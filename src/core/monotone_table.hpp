#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

namespace kickdrift {

/// Cubics through rows of numbers, with the slopes of Fritsch & Butland (1984). No component leaves
/// the range of the two rows that it lies between, however uneven the times are.
template <std::size_t Width>
class MonotoneTable {
 public:
  using Row = std::array<double, Width>;

  /// At least two `times`, which ascend.
  MonotoneTable(std::vector<double> times, std::vector<Row> rows)
      : times_(std::move(times)), rows_(std::move(rows)), slopes_(rows_.size()) {
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      for (std::size_t c = 0; c < Width; ++c) {
        slopes_[k][c] = slope_at(k, c);
        largest_ = std::max(largest_, std::abs(rows_[k][c]));
      }
    }
    double curvature = 0;
    for (std::size_t k = 1; k < rows_.size(); ++k) {
      for (std::size_t c = 0; c < Width; ++c) {
        const auto [first, last] = departures(k, c);
        curvature = std::max({curvature, std::abs(4 * first + 2 * last) / width(k),
                              std::abs(2 * first + 4 * last) / width(k)});
      }
    }
    if (largest_ > 0) fastest_rate_ = std::sqrt(curvature / largest_);
  }

  /// The cubic between the rows k - 1 and k, which goes on smoothly beyond them, and its slope.
  std::pair<Row, Row> at(double time, std::size_t k) const {
    const double b = (time - times_[k - 1]) / width(k);
    const double a = 1 - b;
    Row value{};
    Row rate{};
    for (std::size_t c = 0; c < value.size(); ++c) {
      const auto [first, last] = departures(k, c);
      value[c] = a * rows_[k - 1][c] + b * rows_[k][c] + width(k) * a * b * (a * first - b * last);
      rate[c] = secant(k, c) + a * (a - 2 * b) * first + b * (b - 2 * a) * last;
    }
    return {value, rate};
  }

  const std::vector<double>& times() const { return times_; }

  /// The greatest size of any number.
  double largest() const { return largest_; }

  /// The greatest rate at which one changes by as much as that.
  double fastest_rate() const { return fastest_rate_; }

 private:
  // These three are of the interval that ends at row k, and of the component c.
  double width(std::size_t k) const { return times_[k] - times_[k - 1]; }
  double secant(std::size_t k, std::size_t c) const {
    return (rows_[k][c] - rows_[k - 1][c]) / width(k);
  }
  /// Of the slopes at its ends from its secant.
  std::pair<double, double> departures(std::size_t k, std::size_t c) const {
    return {slopes_[k - 1][c] - secant(k, c), slopes_[k][c] - secant(k, c)};
  }

  /// A weighted harmonic mean of the secants on both sides, or zero at a peak.
  double slope_at(std::size_t k, std::size_t c) const {
    const std::size_t last = rows_.size() - 1;
    if (last == 1) return secant(1, c);
    if (k == 0) return end_slope(1, 2, c);
    if (k == last) return end_slope(last, last - 1, c);
    if (secant(k, c) * secant(k + 1, c) <= 0) return 0;
    const double before = width(k) + 2 * width(k + 1);
    const double after = 2 * width(k) + width(k + 1);
    return (before + after) / (before / secant(k, c) + after / secant(k + 1, c));
  }

  /// That of the parabola over the `end` interval and the `next`, kept from an overshoot.
  double end_slope(std::size_t end, std::size_t next, std::size_t c) const {
    const double own = secant(end, c);
    const double slope = own + (own - secant(next, c)) * width(end) / (width(end) + width(next));
    return std::clamp(slope, std::min(0.0, 3 * own), std::max(0.0, 3 * own));
  }

  std::vector<double> times_;
  std::vector<Row> rows_;
  std::vector<Row> slopes_;
  double largest_ = 0;
  double fastest_rate_ = 0;
};

}  // namespace kickdrift
