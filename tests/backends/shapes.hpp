#pragma once

#include "backends/support.hpp"

namespace kickdrift {

struct ShapeCase {
  LaunchShape shape;
  int n;
  ForceLaw law;
};

/// Small clusters that take every path through the pair kernels.
inline std::vector<ShapeCase> shape_cases() {
  std::vector<ShapeCase> cases;
  for (const ForceLaw& law : every_law()) {
    const int tile = tile_size({.groups = 1}, law.gravity.precision);
    cases.push_back({SymmetricShape{.groups = 1}, 1, law});
    cases.push_back({SymmetricShape{.groups = 1}, tile + 1, law});
    cases.push_back({classic_shape, 300, law});
  }
  // Rounds that add to the slabs, with an even number of tiles and with an odd one.
  cases.push_back({SymmetricShape{1, 16}, 8 * 128 - 3, {}});
  cases.push_back({SymmetricShape{1, 18}, 8 * 128 + 1, {}});
  cases.push_back({SymmetricShape{1, 1}, 3 * 256, {{.precision = Precision::mixed}}});
  // Warps that hand the sources on.
  cases.push_back({SymmetricShape{2}, 2 * 256 + 40, {}});
  cases.push_back({SymmetricShape{4}, 2 * 512 - 1, {}});
  cases.push_back({SymmetricShape{2}, 2 * 512, {{.precision = Precision::fp32}}});
  cases.push_back({SymmetricShape{4}, 2 * 1024 - 1, {{.precision = Precision::mixed}}});
  // Slices of several tiles, which do not line up with the blocks.
  cases.push_back({OneSidedShape{64, 3}, 470, {}});
  // The same in several launches.
  cases.push_back({OneSidedShape{64, 3, /*pairs_per_launch=*/1}, 470, {}});
  return cases;
}

}  // namespace kickdrift
