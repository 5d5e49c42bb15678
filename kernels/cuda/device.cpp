#include "kernels/cuda/device.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>

#include "kernels/cuda/cuda_backend.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift::gpu {
namespace {

/// The process that first found a card. CUDA cannot be used in one that is forked from it.
std::atomic<pid_t> first_user = 0;

bool is_forked() { return first_user != 0 && first_user != getpid(); }

cudaError_t count_devices(int& count) {
  const cudaError_t status = handled(cudaGetDeviceCount(&count));
  if (status == cudaSuccess) first_user = getpid();
  return status;
}

int attribute_of(int device, cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, device), "describing itself");
  return value;
}

int driver_version() {
  int version = 0;
  check(cudaDriverGetVersion(&version), "reporting its driver");
  return version;
}

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

cudaDeviceProp properties_of(int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "describing itself");
  return properties;
}

}  // namespace

cudaError_t handled(cudaError_t status) {
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
  return status;
}

void check(cudaError_t status, const char* action) {
  if (handled(status) == cudaSuccess) return;
  throw MachineError(
      fmt::format("the GPU failed while {}: {}", action, cudaGetErrorString(status)));
}

void require_memory(std::uint64_t bytes, std::uint64_t stars) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "reporting its memory");
  if (bytes <= free) return;
  throw MachineError(
      fmt::format("{} stars need {:.1f} MB on the GPU, but it has {:.1f} MB free, of {:.1f} MB",
                  stars, bytes / 1e6, free / 1e6, total / 1e6));
}

int device_count() {
  int count = 0;
  return !is_forked() && count_devices(count) == cudaSuccess ? count : 0;
}

bool has_driver() { return is_forked() || driver_version() != 0; }

bool is_lost(int device) {
  return handled(cudaSetDevice(device)) != cudaSuccess ||
         handled(cudaDeviceSynchronize()) != cudaSuccess;
}

std::optional<std::string> why_unusable(int device) {
  if (is_forked()) {
    return "this process was forked from one that has used the GPU; start workers with "
           "multiprocessing.get_context(\"spawn\")";
  }
  int count = 0;
  const cudaError_t counted = count_devices(count);
  if (counted == cudaErrorInsufficientDriver) {
    if (driver_version() == 0) return "no NVIDIA driver is installed";
    return fmt::format("the NVIDIA driver supports CUDA {}, but this build needs {}",
                       version_text(driver_version()), version_text(CUDART_VERSION));
  }
  if (counted == cudaErrorNoDevice) return "the NVIDIA driver shows no GPU";
  if (counted != cudaSuccess) {
    return fmt::format("the NVIDIA driver failed: {}", cudaGetErrorString(counted));
  }
  if (device < 0 || device >= count) {
    return fmt::format("there is no GPU {}: the driver shows {}, numbered from 0", device, count);
  }
  cudaError_t status = handled(cudaSetDevice(device));
  if (status == cudaSuccess) status = handled(load_kernels());
  if (status == cudaSuccess) return std::nullopt;
  const cudaDeviceProp card = properties_of(device);
  const bool lacks_code = status == cudaErrorUnsupportedPtxVersion;
  return fmt::format("GPU {} ({}, compute capability {}.{}) cannot be used: {}", device, card.name,
                     card.major, card.minor,
                     lacks_code
                         ? "this build has no machine code for it, and the driver is too old to "
                           "make some; build on this machine, or with -DKICKDRIFT_CARDS=ALL"
                         : cudaGetErrorString(status));
}

HardwareInfo describe(int device) {
  const cudaDeviceProp card = properties_of(device);
  const int kilohertz = attribute_of(device, cudaDevAttrClockRate);
  HardwareInfo info;
  info.name = card.name;
  info.detail = fmt::format(
      "compute capability {}.{}, {} SMs at {:.2f} GHz, {:.0f} GB, driver for CUDA {}, runtime {}",
      card.major, card.minor, card.multiProcessorCount, kilohertz / 1e6, card.totalGlobalMem / 1e9,
      version_text(driver_version()), version_text(CUDART_VERSION));
  // The fused multiply-adds that a multiprocessor finishes in a cycle.
  const int lanes = 10 * card.major + card.minor <= 80 ? 64 : 128;
  info.peak_fp32_flops = 2e3 * kilohertz * card.multiProcessorCount * lanes;
  info.peak_fp64_flops =
      *info.peak_fp32_flops / attribute_of(device, cudaDevAttrSingleToDoublePrecisionPerfRatio);
  return info;
}

}  // namespace kickdrift::gpu
