#include "fields/splines.hpp"

#include <algorithm>

namespace kickdrift::fields {

void BandSystem::factorise() {
  for (int k = 0; k < size_; ++k) {
    const int end = std::min(k + half_ + 1, size_);
    for (int row = k + 1; row < end; ++row) {
      const double factor = at(row, k) /= at(k, k);
      for (int column = k + 1; column < end; ++column) at(row, column) -= factor * at(k, column);
    }
  }
}

void BandSystem::solve(std::span<double> values) const {
  for (int row = 0; row < size_; ++row) {
    for (int k = std::max(row - half_, 0); k < row; ++k)
      values[row] -= entries_[index(row, k)] * values[k];
  }
  for (int row = size_ - 1; row >= 0; --row) {
    for (int k = row + 1; k < std::min(row + half_ + 1, size_); ++k)
      values[row] -= entries_[index(row, k)] * values[k];
    values[row] /= entries_[index(row, row)];
  }
}

// Each cell adds its curvature at either end to the condition of that node.
Values cubic_slopes(const Values& x, const Values& y, std::optional<double> first,
                    std::optional<double> last) {
  const auto n = static_cast<int>(x.size());
  BandSystem system(n, 1);
  Values slopes(n);
  for (int k = 1; k < n; ++k) {
    const double w = 1 / (x[k] - x[k - 1]);
    for (const auto& [node, other] : {std::pair{k - 1, k}, {k, k - 1}}) {
      const std::optional<double> given = node == 0 ? first : node == n - 1 ? last : std::nullopt;
      system.at(node, node) += given ? 1 : 2 * w;
      system.at(node, other) += given ? 0 : w;
      slopes[node] += given.value_or(3 * (y[k] - y[k - 1]) * w * w);
    }
  }
  system.factorise();
  system.solve(slopes);
  return slopes;
}

Values cubic_curvatures(const Values& x, const Values& y, const Values& slopes) {
  Values curvatures(x.size());
  for (std::size_t node = 0; node < x.size(); ++node) {
    const std::size_t other = node == 0 ? 1 : node - 1;
    const double h = x[other] - x[node];
    curvatures[node] = (6 * (y[other] - y[node]) / h - 4 * slopes[node] - 2 * slopes[other]) / h;
  }
  return curvatures;
}

// With the secant s and the slopes d and curvatures c at a node and at the other end of a cell of
// signed width h, the derivatives at that node are
//
//   third  = (60 s - 36 d - 24 d') / h^2 - (9 c - 3 c') / h,
//   fourth = (192 d + 168 d' - 360 s) / h^3 + (36 c - 24 c') / h^2.
Values quintic_curvatures(const Values& x, const Values& y, const Values& slopes) {
  const auto n = static_cast<int>(x.size());
  BandSystem system(n, 1);
  Values curvatures(n);
  for (int k = 1; k < n; ++k) {
    const double secant = (y[k] - y[k - 1]) / (x[k] - x[k - 1]);
    const double w = 1 / (x[k] - x[k - 1]);
    for (const auto& [node, other] : {std::pair{k - 1, k}, {k, k - 1}}) {
      const bool is_end = node == 0 || node == n - 1;
      const double excess = is_end ? 30 * secant - 16 * slopes[node] - 14 * slopes[other]
                                   : 20 * secant - 12 * slopes[node] - 8 * slopes[other];
      system.at(node, node) += 3 * w;
      system.at(node, other) -= is_end ? 2 * w : w;
      curvatures[node] += excess * w / (x[other] - x[node]);
    }
  }
  system.factorise();
  system.solve(curvatures);
  return curvatures;
}

QuinticWeights::QuinticWeights(const Values& nodes, double x)
    : cell(std::upper_bound(nodes.begin() + 1, nodes.end() - 1, x) - nodes.begin() - 1) {
  for (std::size_t end = 0; end < 2; ++end) {
    const double offset = x - nodes[cell + end];
    const double t = offset / (nodes[cell + 1 - end] - nodes[cell + end]);
    const double cube = (1 - t) * (1 - t) * (1 - t);
    of[end] = {cube * (1 + t * (3 + 6 * t)), cube * offset * (1 + 3 * t),
               cube * offset * offset / 2};
  }
}

}  // namespace kickdrift::fields
