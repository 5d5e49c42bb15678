#include "kernels/launch_shape.hpp"

#include <fmt/core.h>

#include "kernels/round_robin.hpp"

namespace kickdrift {
namespace {

// Both are modelled for an H100's 132 multiprocessors. scripts/gpu-check measures the alternatives.

/// With fewer of the smallest tiles, idle multiprocessors cost more than symmetry saves.
constexpr int fewest_tiles_for_symmetry = 19;

/// Larger tiles have less overhead, and pay once they still make about 8 blocks a multiprocessor.
constexpr int fewest_large_tiles = 46;

}  // namespace

LaunchShape default_shape(int n, Precision precision) {
  for (const SymmetricShape shape : {SymmetricShape{4}, SymmetricShape{2}, SymmetricShape{1}}) {
    const int fewest = shape.groups == 1 ? fewest_tiles_for_symmetry : fewest_large_tiles;
    if (ceil_div(n, tile_size(shape, precision)) >= fewest) return shape;
  }
  return OneSidedShape{};
}

std::vector<LaunchShape> candidate_shapes(int n) {
  std::vector<LaunchShape> shapes;
  for (const int groups : {1, 2, 4}) {
    shapes.emplace_back(SymmetricShape{groups});
    if (n < 1 << 14) continue;
    for (const int blocks : {1024, 8192}) shapes.emplace_back(SymmetricShape{groups, blocks});
  }
  if (n > 1 << 14) return shapes;
  for (const int threads : {64, 128, 256}) {
    for (const int slices : {8, 16, 32}) shapes.emplace_back(OneSidedShape{threads, slices});
  }
  return shapes;
}

std::string name_of(const LaunchShape& shape) {
  if (const auto* symmetric = std::get_if<SymmetricShape>(&shape)) {
    return fmt::format("symmetric groups={} blocks={}", symmetric->groups,
                       symmetric->blocks_per_launch);
  }
  const auto& one_sided = std::get<OneSidedShape>(shape);
  return fmt::format("one-sided threads={} slices={}", one_sided.threads, one_sided.slices);
}

}  // namespace kickdrift
