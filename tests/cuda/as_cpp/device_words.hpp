#pragma once

// What nvcc knows by itself. With this, a C++ compiler can read the headers of kernels/cuda, and
// clang-tidy the .cu files. Nothing here is defined.
#include <cuda_runtime.h>

#undef __launch_bounds__
#define __launch_bounds__(...)

extern const dim3 threadIdx, blockIdx, blockDim, gridDim;

template <class... Parameters>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, void (*kernel)(Parameters...));

void __syncthreads();
template <class T>
T __shfl_sync(unsigned mask, T value, int lane);
unsigned __ballot_sync(unsigned mask, bool vote);
unsigned long long atomicAdd(unsigned long long* sum, unsigned long long value);
unsigned __isGlobal(const void* address);
int __ffs(int bits);
int min(int a, int b);
float __saturatef(float x);
