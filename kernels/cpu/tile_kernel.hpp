#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/cpu/boxes.hpp"
#include "kernels/working_frame.hpp"

namespace kickdrift::cpu {

/// Tiles start and end on multiples of this, which every vector length divides.
inline constexpr int tile_granule = 16;

/// Numbers stored a star: x, y, z and mass, then in `mixed` the low parts of x, y and z.
constexpr int fields_of(Precision precision) { return precision == Precision::mixed ? 7 : 4; }

/// Arrays hold groups of `lanes` stars, field by field, so that one load gives a vector.
constexpr int packed_index(int star, int field, int fields, int lanes) {
  return star / lanes * lanes * fields + field * lanes + star % lanes;
}

/// `body` is the first field of a packed star.
template <class Real>
void store_position(Real* body, Vec3 position, std::ptrdiff_t lanes, int fields) {
  const double coordinates[]{position.x, position.y, position.z};
  for (int c = 0; c < 3; ++c) {
    const auto high = static_cast<Real>(coordinates[c]);
    body[c * lanes] = high;
    if (fields > 4) body[(4 + c) * lanes] = static_cast<Real>(coordinates[c] - high);
  }
}

/// Two tiles that act on each other, or one that acts on itself. The arrays are packed, in the
/// kernel's own type, and the two of sums are overwritten.
struct TilePair {
  const void* targets;
  const void* sources;
  void* target_sums;
  void* source_sums;
  int target_count;  ///< Real stars. The padding after them is read, but not summed for.
  int source_count;  ///< With padding.
  double softening_squared;
};

struct TileKernel {
  void (*run)(const TilePair&);  ///< For all but the smooth law, which has the next.
  /// The smooth law of radius 1, less that of a radius that may be infinite. The boxes are those of
  /// the targets and of the sources.
  void (*run_shell)(const TilePair&, const TileBoxes&, const TileBoxes&, double outer_radius);
  int lanes;
  double scale;  ///< What its sums must be multiplied by.
};

/// The kernel for the best instruction set of this machine. Potentials have no `single`.
TileKernel tile_kernel(Law law, Precision precision);

/// The name of that instruction set.
std::string instruction_set();

/// The instruction sets that were built and that this machine can run, best first.
std::vector<std::int64_t> instruction_sets();

/// Makes later kernels use one of `instruction_sets`, or the best again if given 0.
void use_instruction_set(std::int64_t set);

}  // namespace kickdrift::cpu
