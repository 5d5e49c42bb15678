#pragma once

#include "kernels/cuda/pair_law.cuh"
#include "kernels/cuda/pair_sum.cuh"
#include "kernels/cuda/warp.cuh"

namespace kickdrift::gpu {

/// Rows past the last star are padding.
template <class Pair>
__device__ __forceinline__ typename Pair::Body load_body(const SumInput& input, Vec3 centre,
                                                         int row) {
  const int n = static_cast<int>(input.position.size());
  if (row >= n) return Pair::round(padding_position(row - n), 0);
  return Pair::round(input.units.length * (input.position[row] - centre),
                     input.units.mass * input.mass[row]);
}

/// One body for each lane of a warp, in shared memory. Bodies are cut into pieces of 16 bytes and
/// like pieces lie together, so that the lanes can read different bodies without a bank conflict.
template <class Pair>
class SharedBodies {
 public:
  using Body = typename Pair::Body;

  __device__ void store(int slot, const Body& body) {
#pragma unroll
    for (int p = 0; p < piece_count; ++p) {
      Piece piece;
#pragma unroll
      for (int k = 0; k < piece_size; ++k) piece.field[k] = body.field[p * piece_size + k];
      pieces_[p][slot] = piece;
    }
  }

  __device__ Body load(int slot) const {
    Body body;
#pragma unroll
    for (int p = 0; p < piece_count; ++p) {
      const Piece piece = pieces_[p][slot];
#pragma unroll
      for (int k = 0; k < piece_size; ++k) body.field[p * piece_size + k] = piece.field[k];
    }
    return body;
  }

 private:
  static constexpr int piece_count = sizeof(Body) / 16;
  static constexpr int piece_size = 16 / sizeof(typename Pair::Real);

  struct alignas(16) Piece {
    typename Pair::Real field[piece_size];
  };

  Piece pieces_[piece_count][warp_size];
};

/// The block's threads load `count` bodies between them. Barriers are left to the caller.
template <class Pair>
__device__ __forceinline__ void fill_tile(SharedBodies<Pair>* tile, const SumInput& input,
                                          Vec3 centre, int first_row, int count) {
#pragma unroll 1
  for (int k = static_cast<int>(threadIdx.x); k < count; k += static_cast<int>(blockDim.x)) {
    tile[k / warp_size].store(lane_index(), load_body<Pair>(input, centre, first_row + k));
  }
}

}  // namespace kickdrift::gpu
