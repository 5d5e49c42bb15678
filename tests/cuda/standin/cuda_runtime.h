#pragma once

// Takes the place of the CUDA runtime, so that the .cu files compile as C++ and run on the CPU.
// Blocks run one after another, with a fiber for each thread. An asynchronous copy to the host
// arrives only when it is waited for. It cannot show the hardware's own reciprocal roots, or speed.

#include <cuda_runtime_api.h>  // The Toolkit's own declarations, which runtime.cpp defines.

#include <cstdint>
#include <cstring>
#include <utility>

#undef __launch_bounds__
#define __launch_bounds__(...)

inline dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace standin {

/// One thread's call of a kernel.
struct Call {
  void (*run)(const void* closure);
  const void* closure;
};

/// The instructions that a kernel's loops have noted.
struct KernelWork {
  double slots = 0;  ///< Of all threads. Each lane of a warp takes as many as the slowest.
  double slowest_thread = 0;
};

cudaError_t load_kernel();
cudaError_t launch(const cudaLaunchConfig_t& config, Call call);
KernelWork run_grid(const cudaLaunchConfig_t& config, Call call, bool reversed);

// For a running thread. `line` tells one barrier from another.
void barrier(int line);
std::uint64_t shuffle(unsigned mask, std::uint64_t value, int lane, int line);
unsigned ballot(unsigned mask, bool vote, int line);
void* shared_memory();

/// By each thread of the running block.
inline std::uint64_t noted_instructions[1024];

}  // namespace standin

template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes*, Kernel*) {
  return standin::load_kernel();
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
  static_assert((sizeof(Parameters) + ...) <= 4096);
  const auto call = [&] { kernel(arguments...); };
  const auto run = [](const void* closure) { (*static_cast<decltype(call)*>(closure))(); };
  return standin::launch(*config, {run, &call});
}

inline void __syncthreads(int line = __builtin_LINE()) { standin::barrier(line); }

template <class T>
T __shfl_sync(unsigned mask, T value, int lane, int line = __builtin_LINE()) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = standin::shuffle(mask, bits, lane, line);
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

inline unsigned __ballot_sync(unsigned mask, bool vote, int line = __builtin_LINE()) {
  return standin::ballot(mask, vote, line);
}

// Only one thread runs at a time.
inline unsigned long long atomicAdd(unsigned long long* sum, unsigned long long value) {
  return std::exchange(*sum, *sum + value);
}

inline int __ffs(int bits) { return __builtin_ffs(bits); }

inline int min(int a, int b) { return a < b ? a : b; }

/// As on a GPU, NaN becomes 0.
inline float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }

inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
