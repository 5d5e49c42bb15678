// The host's side of the stand-in: devices, memory and errors.
#include <cuda_runtime.h>

#include <cstdlib>
#include <map>

#include "standin.hpp"

namespace standin {
namespace {

std::map<const char*, std::size_t>& allocations() {
  static std::map<const char*, std::size_t> sizes;
  return sizes;
}

std::size_t free_bytes() {
  std::size_t free = card().memory_bytes;
  for (const auto& [start, size] : allocations()) free -= std::min(size, free);
  return free;
}

bool on_device(const void* memory, std::size_t bytes) {
  const auto* first = static_cast<const char*>(memory);
  auto found = allocations().upper_bound(first);
  if (found == allocations().begin()) return false;
  --found;
  return first + bytes <= found->first + found->second;
}

cudaError_t health() {
  return card().launches > card().fault_after ? cudaErrorIllegalAddress : cudaSuccess;
}

bool exists(int device) { return device >= 0 && static_cast<unsigned>(device) < card().count; }

}  // namespace

Card& card() {
  static Card instance = [] {
    const auto read = [](const char* name, std::uint64_t& value) {
      if (const char* text = std::getenv(name)) value = std::strtoull(text, nullptr, 10);
    };
    Card initial;
    read("KICKDRIFT_STANDIN_DEVICES", initial.count);
    read("KICKDRIFT_STANDIN_MEMORY", initial.memory_bytes);
    read("KICKDRIFT_STANDIN_FAULT_AFTER", initial.fault_after);
    return initial;
  }();
  return instance;
}

cudaError_t load_kernel() {
  return card().compute_capability < 75 ? cudaErrorNoKernelImageForDevice : health();
}

cudaError_t launch(const cudaLaunchConfig_t& config, Call call) {
  if (health() != cudaSuccess) return health();
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  const bool fits = grid.x >= 1 && grid.x < 1U << 31U && grid.y >= 1 && grid.y < 1U << 16U &&
                    block.x >= 1 && block.x <= 1024 && config.dynamicSmemBytes <= 48U << 10U;
  const bool supported = block.x % 32 == 0 && block.y == 1 && block.z == 1 && grid.z == 1;
  if (!fits || !supported) return cudaErrorInvalidConfiguration;
  ++card().launches;
  if (health() == cudaSuccess && !card().idle) run_grid(config, call, card().reversed);
  return cudaSuccess;
}

}  // namespace standin

using standin::card;
using standin::health;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the Toolkit's are cryptic.

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorIllegalAddress ? "an illegal memory access was encountered"
                                          : "the stand-in refused a call";
}

cudaError_t cudaGetLastError() { return health(); }

cudaError_t cudaDriverGetVersion(int* version) {
  *version = card().driver_version;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (card().driver_version < CUDART_VERSION) return cudaErrorInsufficientDriver;
  *count = static_cast<int>(card().count);
  return *count == 0 ? cudaErrorNoDevice : cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  return standin::exists(device) ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (!standin::exists(device)) return cudaErrorInvalidDevice;
  const int capability = card().compute_capability;
  *properties = {};
  std::strcpy(properties->name, "CUDA stand-in");
  properties->totalGlobalMem = card().memory_bytes;
  properties->major = capability / 10;
  properties->minor = capability % 10;
  properties->multiProcessorCount = 132;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr, int device) {
  *value = 1'980'000;
  return standin::exists(device) ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaDeviceSynchronize() {
  ++card().synchronisations;
  return health();
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = standin::free_bytes();
  *total = card().memory_bytes;
  return health();
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  if (bytes > standin::free_bytes()) return cudaErrorMemoryAllocation;
  if (const cudaError_t status = cudaMallocHost(memory, bytes)) return status;
  standin::allocations()[static_cast<const char*>(*memory)] = bytes;
  return cudaSuccess;
}

cudaError_t cudaFree(void* memory) {
  standin::allocations().erase(static_cast<const char*>(memory));
  return cudaFreeHost(memory);
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  if (health() != cudaSuccess) return health();
  ++card().allocations;
  *memory = std::malloc(bytes);
  return *memory == nullptr ? cudaErrorMemoryAllocation : cudaSuccess;
}

cudaError_t cudaFreeHost(void* memory) {
  std::free(memory);
  return health();
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  if (standin::on_device(to, bytes) != (kind != cudaMemcpyDeviceToHost) ||
      standin::on_device(from, bytes) != (kind != cudaMemcpyHostToDevice)) {
    return cudaErrorInvalidValue;
  }
  ++card().copies;
  std::memcpy(to, from, bytes);
  return health();
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t) {
  if (!standin::on_device(memory, bytes)) return cudaErrorInvalidValue;
  ++card().copies;
  std::memset(memory, value, bytes);
  return health();
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
