#pragma once

// The little that has no spelling in C++. clang-tidy reads a copy that only declares it.
namespace kickdrift::gpu {

/// 1 / sqrt(x) to 2^-22.9, in one instruction: rsqrtf would spend three more on denormals.
__device__ __forceinline__ float estimate_inverse_root(float x) {
  float y;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
}

/// The same to about 2^-20. The hardware reads and writes only the upper 32 bits.
__device__ __forceinline__ double estimate_inverse_root(double x) {
  double y;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
  return y;
}

/// The block's shared memory, as large as the launch asked for, and aligned to 16 bytes.
__device__ __forceinline__ void* shared_memory() {
  extern __shared__ float4 memory[];
  return memory;
}

}  // namespace kickdrift::gpu
