#include "fields/table_fit.hpp"

#include "fields/splines.hpp"

namespace kickdrift::fields {
namespace {

/// How a function goes on before its first node.
enum class Parity { even, odd, none };

/// Turns values at even steps into the coefficients of the quintic B-splines through them. Past an
/// end that is not mirrored, the coefficients go on as a quintic.
class SplineFit {
 public:
  SplineFit(int nodes, Parity parity) : nodes_(nodes), parity_(parity), system_(nodes, 5) {
    constexpr std::array at_nodes{1.0, 26.0, 66.0, 26.0, 1.0};
    for (int row = 0; row < nodes; ++row) {
      for (int k = 0; k < 5; ++k) {
        for (const auto& [column, weight] : parts_of(row + k - 2))
          system_.at(row, column) += weight * at_nodes[k] / 120;
      }
    }
    system_.factorise();
  }

  /// `line` has the values from its third entry on, each `stride` from the last, and room for two
  /// more.
  void fit(double* line, std::ptrdiff_t stride) const {
    Values values(nodes_);
    for (int k = 0; k < nodes_; ++k) values[k] = line[(k + 2) * stride];
    system_.solve(values);
    for (int k = 0; k < nodes_; ++k) line[(k + 2) * stride] = values[k];
    for (const int k : {-2, -1, nodes_, nodes_ + 1}) {
      double& beyond = line[(k + 2) * stride] = 0;
      for (const auto& [column, weight] : parts_of(k)) beyond += weight * values[column];
    }
  }

 private:
  /// A coefficient as a weighted sum of those that have nodes.
  std::vector<std::pair<int, double>> parts_of(int index) const {
    if (index >= 0 && index < nodes_) return {{index, 1}};
    if (index < 0 && parity_ != Parity::none) return {{-index, parity_ == Parity::even ? 1 : -1}};
    constexpr std::array one_beyond{6, -15, 20, -15, 6, -1};
    constexpr std::array two_beyond{21, -70, 105, -84, 35, -6};
    const auto& weights = index == -1 || index == nodes_ ? one_beyond : two_beyond;
    std::vector<std::pair<int, double>> parts(weights.size());
    for (int k = 0; k < 6; ++k) parts[k] = {index < 0 ? k : nodes_ - 1 - k, weights[k]};
    return parts;
  }

  int nodes_;
  Parity parity_;
  BandSystem system_;
};

/// The point mass has the table's mean potential and pull in the middle of the blend.
void match_far_field(PotentialTable& table) {
  constexpr int points = 64;
  PotentialTable round = table;
  round.end = 1;
  const double r = 1.5 * table.outer_radius;
  for (int k = 0; k < points; ++k) {
    const double height = 2 * (k + 0.5) / points - 1;
    const Vec3 place = r * Vec3{std::sqrt(1 - height * height), 0, height};
    const FieldValue value = round.spline_at(place);
    table.far_gm -= r * dot(value.acceleration, place) / points;
    table.far_potential += (value.potential - dot(value.acceleration, place)) / points;
  }
}

}  // namespace

FittedTable fit_table(const PotentialGrid& grid, double length_unit, double velocity_unit) {
  PotentialTable table{.radial = grid.radial,
                       .vertical = grid.vertical,
                       .end = static_cast<int>(grid.orders.size()),
                       .outer_radius = length_unit * grid.outer_radius};
  table.radial.scale *= length_unit;
  table.vertical.scale *= length_unit;
  const int rows = grid.radial.nodes;
  const int columns = grid.vertical.nodes;
  const std::ptrdiff_t stride = grid.vertical.coefficients();
  const SplineFit even(rows, Parity::even);
  const SplineFit odd(rows, Parity::odd);
  const SplineFit upward(columns, grid.vertical.zero == 0 ? Parity::even : Parity::none);

  const auto numbers = std::make_shared<Values>(table.end * table.harmonic_size());
  auto value = grid.values.begin();
  for (int harmonic = 0; harmonic < table.end; ++harmonic) {
    const int m = grid.orders[harmonic];
    double* block = &(*numbers)[harmonic * table.harmonic_size()];
    *block++ = m;
    const auto node = [&](int i, int j) -> double& { return block[(i + 2) * stride + j + 2]; };
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < columns; ++j, ++value)
        node(i, j) = i == 0 && m != 0 ? 0 : velocity_unit * velocity_unit * *value;
    }
    // A cusp, where the potential may be infinite, becomes a core of about one cell.
    const int plane = grid.vertical.zero;
    if (m == 0) node(0, plane) = (15 * node(1, plane) - 6 * node(2, plane) + node(3, plane)) / 10;
    for (int i = 0; i < rows; ++i) upward.fit(block + (i + 2) * stride, 1);
    for (int j = 0; j < stride; ++j) (m % 2 == 0 ? even : odd).fit(block + j, stride);
  }
  table.numbers = {numbers->data(), numbers->size()};
  match_far_field(table);
  return {table, numbers};
}

}  // namespace kickdrift::fields
