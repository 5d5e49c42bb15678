#include "io/potential_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/limits.hpp"
#include "io/hdf5.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift {
namespace {

constexpr std::int32_t potential_format_version = 1;
constexpr int highest_order = 128;

/// The ends of a quintic spline take six.
constexpr std::uint64_t fewest_nodes = 8;

double positive_attribute(const hdf5::Node& file, const std::string& name) {
  const auto value = file.get<double>(name);
  if (value > 1e-30 && value < 1e30) return value;
  throw hdf5::Error(fmt::format("{} is {}, but must be from 1e-30 to 1e30", name, value));
}

TableAxis axis_in(const hdf5::Node& file, const std::string& name, std::uint64_t nodes,
                  bool is_one_sided, double outer_radius) {
  const auto count = static_cast<int>(nodes);
  const TableAxis axis{positive_attribute(file, name + "Scale"),
                       positive_attribute(file, name + "Step"), is_one_sided ? 0 : count / 2,
                       count};
  const double reach = axis.node(count - 1);
  if (nodes >= fewest_nodes && reach >= 2 * outer_radius && std::isfinite(reach)) return axis;
  throw hdf5::Error(fmt::format("its {} nodes must be {} or more, and reach twice OuterRadius",
                                name, fewest_nodes));
}

PotentialGrid grid_in(const hdf5::Node& file, const std::string& source) {
  if (!file.has_attribute("FormatName") || file.text("FormatName") != "kickdrift-potential") {
    throw InputError(source + " is an HDF5 file, but not one of kickdrift.tabulate_potential");
  }
  if (const auto found = file.get<std::int32_t>("FormatVersion");
      found != potential_format_version) {
    throw InputError(fmt::format("{} has format version {}, and this kickdrift knows only {}",
                                 source, found, potential_format_version));
  }
  const hdf5::Node potential = file["Potential"];
  const hdf5::Shape shape = potential.shape();
  double nodes = 1;
  for (const std::uint64_t length : shape) nodes *= static_cast<double>(length);
  if (shape.size() != 3 || nodes == 0 || nodes > limits::potential_nodes) {
    throw hdf5::Error(fmt::format("Potential must have three axes, and from 1 to {} values",
                                  limits::potential_nodes));
  }
  PotentialGrid grid{.outer_radius = positive_attribute(file, "OuterRadius"),
                     .orders = file.get<std::int32_t>("Orders", shape[0]),
                     .values = std::vector<double>(static_cast<std::size_t>(nodes)),
                     .is_physical = file.get<std::int32_t>("PhysicalUnits") != 0};
  grid.radial = axis_in(file, "Radial", shape[1], true, grid.outer_radius);
  grid.vertical = axis_in(file, "Vertical", shape[2], file.get<std::int32_t>("Mirrored") != 0,
                          grid.outer_radius);
  potential.read(grid.values.data(), shape);
  const auto size_of = [](std::int64_t m) { return std::abs(m); };
  if (std::ranges::count(grid.orders, 0) != 1 ||
      !std::ranges::is_sorted(grid.orders, {}, size_of) ||
      size_of(grid.orders.back()) > highest_order) {
    throw hdf5::Error(
        fmt::format("Orders must start with 0, and rise in size to {} at most", highest_order));
  }
  if (!std::ranges::all_of(grid.values, [](double value) { return std::abs(value) < 1e60; })) {
    throw hdf5::Error("Potential has a value that is not finite");
  }
  return grid;
}

}  // namespace

bool is_hdf5(std::string_view bytes) { return bytes.starts_with("\x89HDF"); }

PotentialGrid read_potential_grid(std::string_view bytes, const std::string& source) {
  try {
    return grid_in(hdf5::Node::open_image(bytes), source);
  } catch (const hdf5::Error& error) {
    throw InputError(
        fmt::format("{} is a damaged table of a potential ({})", source, error.what()));
  }
}

}  // namespace kickdrift
