#include "fields/agama_grid.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/limits.hpp"
#include "core/parallel.hpp"
#include "fields/expansion.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift::fields {
namespace {

/// A table's outer radius over the last node of its expansions.
constexpr double reach_beyond = 16;

constexpr double longest_table_step = 0.06;
constexpr double nodes_per_cell = 3;

/// One that follows all these `grids`, and spherical harmonics up to the `degree`.
TableAxis axis_for(const std::vector<Values>& grids, double degree, double outer_radius,
                   bool is_one_sided) {
  TableAxis axis{outer_radius, std::min(longest_table_step, 1 / (degree + 1))};
  for (const Values& nodes : grids) {
    for (const double node : nodes) {
      if (node != 0) axis.scale = std::min(axis.scale, 2 * std::abs(node));
    }
  }
  axis.scale = std::max(axis.scale, 1e-10 * outer_radius);
  for (const Values& nodes : grids) {
    for (std::size_t k = 1; k < nodes.size(); ++k) {
      const double cell = std::asinh(nodes[k] / axis.scale) - std::asinh(nodes[k - 1] / axis.scale);
      axis.step =
          std::clamp(cell / nodes_per_cell, std::min(axis.step, longest_table_step / 3), axis.step);
    }
  }
  const int steps = static_cast<int>(std::asinh(2 * outer_radius / axis.scale) / axis.step) + 1;
  axis.zero = is_one_sided ? 0 : steps;
  axis.nodes = axis.zero + steps + 1;
  return axis;
}

}  // namespace

PotentialGrid grid_of(const AgamaExport& file, const std::string& source) {
  std::vector<std::unique_ptr<Expansion>> parts;
  std::vector<Values> radii;
  std::vector<Values> heights;
  double degree = 0;
  PotentialGrid grid;
  for (const AgamaMultipole& each : file.multipoles) {
    parts.push_back(expansion_of(each));
    radii.push_back(each.radii);
    heights.push_back(each.radii);
    degree = std::max(degree, std::sqrt(static_cast<double>(each.potential[0].size())));
  }
  for (const AgamaCylSpline& each : file.splines) {
    parts.push_back(expansion_of(each));
    radii.push_back(each.radii);
    heights.push_back(each.heights);
  }
  Harmonics present;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const double extent = std::max(radii[k].back(), heights[k].back());
    grid.outer_radius = std::max(grid.outer_radius, reach_beyond * extent);
    parts[k]->add_at(radii[k][1], 0, present);
  }
  for (const auto& [m, value] : present) grid.orders.push_back(m);
  std::ranges::sort(grid.orders, {}, [](int m) { return std::pair(std::abs(m), m); });
  grid.radial = axis_for(radii, degree, grid.outer_radius, true);
  grid.vertical = axis_for(heights, degree, grid.outer_radius,
                           std::ranges::all_of(parts, &Expansion::is_mirrored));

  const std::size_t columns = grid.vertical.nodes;
  const std::size_t size = grid.radial.nodes * columns;
  if (size * present.size() > limits::potential_nodes) {
    throw InputError(fmt::format(
        "{} needs a table of {} values, and the limit is {}; export fewer harmonics or a narrower "
        "range of radii, or use kickdrift.tabulate_potential",
        source, size * present.size(), limits::potential_nodes));
  }
  grid.values.resize(size * present.size());
  for_each_index(grid.radial.nodes, 1, [&](int i) {
    Harmonics sum = present;
    for (int j = 0; j < grid.vertical.nodes; ++j) {
      if (i == 0 && j == grid.vertical.zero) continue;
      for (auto& [m, value] : sum) value = 0;
      for (const auto& part : parts) part->add_at(grid.radial.node(i), grid.vertical.node(j), sum);
      for (std::size_t k = 0; k < grid.orders.size(); ++k)
        grid.values[k * size + i * columns + j] = sum[grid.orders[k]];
    }
  });
  if (!std::ranges::all_of(grid.values, [](double value) { return std::abs(value) < 1e60; })) {
    throw InputError(source + " is damaged: its coefficients give no finite potential");
  }
  return grid;
}

}  // namespace kickdrift::fields
