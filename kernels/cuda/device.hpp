#pragma once

#include <cuda_runtime.h>

#include <cstdint>

namespace kickdrift::gpu {

/// Returns `status`. The runtime also keeps an error for later, and CUB would take that for its
/// own.
cudaError_t handled(cudaError_t status);

/// Throws a MachineError unless all is well. A fault in a kernel is reported by whichever call
/// comes next, so `action` is only a hint.
void check(cudaError_t status, const char* action);

/// Throws a MachineError unless the current device has `bytes` free.
void require_memory(std::uint64_t bytes, std::uint64_t stars);

/// Fails if the build has no code that the current device can run.
cudaError_t load_kernels();

}  // namespace kickdrift::gpu
