#include <algorithm>
#include <cmath>
#include <numeric>

#include "fields/expansion.hpp"

namespace kickdrift::fields {
namespace {

/// Of the harmonics beyond the grid.
constexpr int vacuum_degree = 8;

Matrix transposed(const Matrix& matrix) {
  Matrix result(matrix.front().size(), Values(matrix.size()));
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    for (std::size_t j = 0; j < result.size(); ++j) result[j][i] = matrix[i][j];
  }
  return result;
}

/// The weights of the `columns` whose sum is nearest to `wanted`, by Gram and Schmidt.
Values least_squares(Matrix columns, Values wanted) {
  const std::size_t count = columns.size();
  columns.push_back(std::move(wanted));
  Matrix shares(count, Values(count + 1));
  for (std::size_t k = 0; k < count; ++k) {
    const Values& own = columns[k];
    const double square = std::inner_product(own.begin(), own.end(), own.begin(), 0.0);
    for (std::size_t later = k + 1; later <= count && square > 0; ++later) {
      Values& other = columns[later];
      shares[k][later] = std::inner_product(own.begin(), own.end(), other.begin(), 0.0) / square;
      for (std::size_t i = 0; i < own.size(); ++i) other[i] -= shares[k][later] * own[i];
    }
  }
  Values weights(count);
  for (std::size_t k = count; k-- > 0;) {
    weights[k] = shares[k][count];
    for (std::size_t later = k + 1; later < count; ++later)
      weights[k] -= shares[k][later] * weights[later];
  }
  return weights;
}

/// Quintics in two variables, from the derivatives at the nodes up to the second in each.
class Surface {
 public:
  /// Without the slopes it is a cubic spline that is level at the first x.
  Surface(const Values& x, const Values& y, const AgamaCylSpline::Harmonic& given) {
    const auto along_y = [&](const Matrix& values, const Matrix& slopes) {
      return derivatives(y, values, slopes, {});
    };
    const auto along_x = [&](const Matrix& values, const Matrix& slopes,
                             std::optional<double> first) {
      const auto [slope, curvature] =
          derivatives(x, transposed(values), slopes.empty() ? slopes : transposed(slopes), first);
      return std::pair{transposed(slope), transposed(curvature)};
    };
    auto& d = derivatives_;
    d[0][0] = given.potential;
    std::tie(d[1][0], d[2][0]) = along_x(given.potential, given.by_radius, 0);
    std::tie(d[0][1], d[0][2]) = along_y(given.potential, given.by_height);

    // The mixed ones can be had in either order. On an edge, the spline along it is the better.
    const auto [xy, xyy] = along_y(d[1][0], {});
    const auto [yx, yxx] = along_x(d[0][1], {}, {});
    const auto [xxy, xxyy] = along_y(d[2][0], {});
    const auto [yyx, yyxx] = along_x(d[0][2], {}, {});
    d[1][1] = d[2][2] = xy;
    d[2][1] = xxy;
    d[1][2] = yyx;
    for (std::size_t i = 0; i < x.size(); ++i) {
      for (std::size_t j = 0; j < y.size(); ++j) {
        const bool ends_x = i == 0 || i + 1 == x.size();
        const bool ends_y = j == 0 || j + 1 == y.size();
        const double share = ends_x == ends_y ? 0.5 : ends_x ? 0 : 1;
        d[1][1][i][j] = std::lerp(xy[i][j], yx[i][j], share);
        d[2][2][i][j] = std::lerp(xxyy[i][j], yyxx[i][j], share);
        if (ends_x) d[1][2][i][j] = xyy[i][j];
        if (ends_y) d[2][1][i][j] = yxx[i][j];
      }
    }
  }

  double at(const QuinticWeights& x, const QuinticWeights& y) const {
    double sum = 0;
    for (std::size_t a = 0; a < 6; ++a) {
      for (std::size_t b = 0; b < 6; ++b) {
        sum += x.of[a / 3][a % 3] * y.of[b / 3][b % 3] *
               derivatives_[a % 3][b % 3][x.cell + a / 3][y.cell + b / 3];
      }
    }
    return sum;
  }

 private:
  /// The slopes and curvatures along each row: of a quintic spline, or of a cubic if no `slopes`
  /// are given.
  static std::pair<Matrix, Matrix> derivatives(const Values& nodes, const Matrix& values,
                                               Matrix slopes, std::optional<double> first) {
    const bool is_cubic = slopes.empty();
    Matrix curvatures;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (is_cubic) slopes.push_back(cubic_slopes(nodes, values[row], first));
      curvatures.push_back(
          (is_cubic ? cubic_curvatures : quintic_curvatures)(nodes, values[row], slopes[row]));
    }
    return {slopes, curvatures};
  }

  std::array<std::array<Matrix, 3>, 3> derivatives_;  ///< By their orders in x and in y.
};

AgamaCylSpline with_both_sides(AgamaCylSpline file) {
  if (file.heights.front() != 0) return file;
  const auto mirror = [](Values& row, double sign) {
    Values below(row.rbegin(), row.rend() - 1);
    for (double& value : below) value *= sign;
    row.insert(row.begin(), below.begin(), below.end());
  };
  mirror(file.heights, -1);
  for (auto& [m, harmonic] : file.harmonics) {
    for (Values& row : harmonic.potential) mirror(row, 1);
    for (Values& row : harmonic.by_radius) mirror(row, 1);
    for (Values& row : harmonic.by_height) mirror(row, -1);
  }
  return file;
}

/// Splines in asinh(R / scale) and asinh(z / scale). If the m = 0 term is negative, its spline is
/// of its logarithm, and those of the others are of their ratios to it.
class CylSpline final : public Expansion {
 public:
  explicit CylSpline(const AgamaCylSpline& given)
      : file_(with_both_sides(given)),
        is_mirrored_(given.heights.front() == 0),
        vacuum_radius_(std::min(file_.radii.back(), file_.heights.back())) {
    std::erase_if(file_.harmonics, [](const auto& entry) {
      return entry.first != 0 && std::ranges::all_of(entry.second.potential, [](const Values& row) {
               return std::ranges::count(row, 0) == std::ssize(row);
             });
    });
    for (const auto& [m, harmonic] : file_.harmonics) {
      if (std::abs(m) <= vacuum_degree) fit_vacuum(m, harmonic.potential);
    }
    const Matrix& round = file_.harmonics.at(0).potential;
    is_scaled_ =
        std::ranges::all_of(round, [](const Values& row) { return std::ranges::max(row) < 0; });

    // It is the scale radius of a Plummer sphere with the same mass and depth.
    Harmonics at_rim;
    add_vacuum(file_.radii.back(), 0, at_rim);
    const double central = round[0][(file_.heights.size() + (is_mirrored_ ? 0 : 1)) / 2];
    scale_ = central < 0 && at_rim[0] < 0 ? at_rim[0] * file_.radii.back() / central
                                          : file_.radii[file_.radii.size() / 2];
    for (const double radius : file_.radii) x_.push_back(std::asinh(radius / scale_));
    for (const double height : file_.heights) y_.push_back(std::asinh(height / scale_));
    for (const auto& [m, harmonic] : file_.harmonics) surfaces_.try_emplace(m, x_, y_, scaled(m));
  }

  bool is_mirrored() const override { return is_mirrored_; }

  void add_at(double radius, double height, Harmonics& sum) const override {
    if (radius > file_.radii.back() || height < file_.heights.front() ||
        height > file_.heights.back()) {
      return add_vacuum(radius, height, sum);
    }
    const QuinticWeights x(x_, std::asinh(radius / scale_));
    const QuinticWeights y(y_, std::asinh(height / scale_));
    const double whole = is_scaled_ ? -std::exp(surfaces_.at(0).at(x, y)) : 1;
    for (const auto& [m, surface] : surfaces_) {
      sum[m] += is_scaled_ && m == 0 ? whole : whole * surface.at(x, y);
    }
  }

 private:
  struct Vacuum {
    Legendre legendre;
    Values weights;
  };

  AgamaCylSpline::Harmonic scaled(int m) const {
    const AgamaCylSpline::Harmonic& round = file_.harmonics.at(0);
    AgamaCylSpline::Harmonic result = file_.harmonics.at(m);
    for (std::size_t i = 0; i < x_.size(); ++i) {
      for (std::size_t j = 0; j < y_.size(); ++j) {
        const double whole = is_scaled_ ? round.potential[i][j] : 1;
        const double ratio = result.potential[i][j] / whole;
        result.potential[i][j] = is_scaled_ && m == 0 ? std::log(-whole) : ratio;
        if (result.by_radius.empty()) continue;
        const auto scale_slope = [&](double& slope, double of_round, double coordinate) {
          if (is_scaled_ && m != 0) slope -= ratio * of_round;
          slope *= std::hypot(coordinate, scale_) / whole;
        };
        scale_slope(result.by_radius[i][j], round.by_radius[i][j], file_.radii[i]);
        scale_slope(result.by_height[i][j], round.by_height[i][j], file_.heights[j]);
      }
    }
    return result;
  }

  /// The solutions of Laplace's equation that fall outward, by l.
  Values vacuum_terms(const Legendre& legendre, double radius, double height) const {
    const double r = std::hypot(radius, height);
    Values terms = legendre.at(radius / r, height / r);
    double fall = 1;
    for (double& term : terms) term *= fall *= vacuum_radius_ / r;
    return terms;
  }

  void fit_vacuum(int m, const Matrix& potential) {
    const Legendre legendre(m, vacuum_degree);
    Matrix terms;
    Values wanted;
    for (std::size_t i = 0; i < file_.radii.size(); ++i) {
      for (std::size_t j = 0; j < file_.heights.size(); ++j) {
        if (i + 1 < file_.radii.size() && j > 0 && j + 1 < file_.heights.size()) continue;
        terms.push_back(vacuum_terms(legendre, file_.radii[i], file_.heights[j]));
        wanted.push_back(potential[i][j]);
      }
    }
    vacuum_.try_emplace(m, Vacuum{legendre, least_squares(transposed(terms), wanted)});
  }

  void add_vacuum(double radius, double height, Harmonics& sum) const {
    for (const auto& [m, vacuum] : vacuum_) {
      const Values terms = vacuum_terms(vacuum.legendre, radius, height);
      sum[m] += std::inner_product(terms.begin(), terms.end(), vacuum.weights.begin(), 0.0);
    }
  }

  AgamaCylSpline file_;
  bool is_mirrored_;
  double vacuum_radius_;
  bool is_scaled_ = false;
  double scale_ = 0;
  Values x_;
  Values y_;
  std::map<int, Surface> surfaces_;
  std::map<int, Vacuum> vacuum_;
};

}  // namespace

std::unique_ptr<Expansion> expansion_of(const AgamaCylSpline& spline) {
  return std::make_unique<CylSpline>(spline);
}

}  // namespace kickdrift::fields
