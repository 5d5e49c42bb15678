// The runtime's interface: devices, memory, streams and errors.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

#include "core/critical_path.hpp"
#include "standin/kernels.hpp"
#include "standin/standin.hpp"

namespace standin {
namespace {

using Queue = std::vector<std::function<void()>>;

struct Driver {
  std::mutex mutex;  ///< It serves one of the host's threads at a time.
  std::map<cudaStream_t, Queue> streams;
  ptx::Allocations pinned;
  std::map<const void*, std::size_t> reserved;  ///< On the card, and not yet given back.
};

Driver& driver() {
  static Driver& only = *new Driver;
  return only;
}

thread_local cudaLaunchConfig_t next_launch;

cudaError_t health() {
  return card().has_faulted || card().launches > card().fault_after ? cudaErrorIllegalAddress
                                                                    : cudaSuccess;
}

/// Counts the time of its life as the card's or the driver's.
class Inside {
 public:
  Inside() = default;
  Inside(const Inside&) = delete;
  ~Inside() { card().seconds_inside = before_ + kickdrift::thread_seconds() - start_; }

 private:
  double before_ = card().seconds_inside;
  double start_ = kickdrift::thread_seconds();
};

/// Does `work` unless the card has had a fault.
template <class Work>
cudaError_t serve(const Work& work) {
  const std::scoped_lock turn(driver().mutex);
  const Inside inside;
  return health() != cudaSuccess ? health() : work();
}

/// There is no default stream, since work there would wait for that of others.
cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
  if (!driver().streams.contains(stream)) return cudaErrorInvalidResourceHandle;
  driver().streams[stream].push_back(std::move(work));
  return cudaSuccess;
}

void drain(Queue& queue) {
  const Inside inside;
  try {
    for (const auto& work : std::exchange(queue, {})) work();
  } catch (const ptx::Fault& fault) {
    if (health() == cudaSuccess) std::fprintf(stderr, "stand-in: %s\n", fault.what());
    card().has_faulted = true;
  }
}

void require_within(const void* memory, std::size_t bytes, bool is_pinned) {
  const std::span block = ptx::allocation_at(allocations(), memory);
  if (static_cast<const char*>(memory) + bytes > block.data() + block.size() ||
      driver().pinned.contains(block.data()) != is_pinned) {
    throw ptx::Fault("a copy is out of bounds, or its host memory is not pinned");
  }
}

std::size_t free_bytes() {
  std::size_t free = card().memory_bytes;
  for (const auto& [start, size] : driver().reserved) free -= std::min(size, free);
  return free;
}

cudaError_t allocate(ptx::Allocations& blocks, void** memory, std::size_t bytes) {
  if (card().allocations++ == card().refused_allocation) return cudaErrorMemoryAllocation;
  constexpr std::size_t alignment = 256;
  *memory = std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
  // NaN, or a huge index, for whoever reads before writing. The largest blocks stay untouched.
  std::memset(*memory, 0xff, std::min<std::size_t>(bytes, 1U << 24U));
  if (card().stride_of) std::memset(*memory, 0, bytes);  // Blocks that are left out add nothing.
  blocks[static_cast<const char*>(*memory)] = bytes;
  return cudaSuccess;
}

cudaError_t allocate_on_card(void** memory, std::size_t bytes) {
  const cudaError_t status =
      bytes > free_bytes() ? cudaErrorMemoryAllocation : allocate(allocations(), memory, bytes);
  if (status == cudaSuccess) driver().reserved[*memory] = bytes;
  return status;
}

void release(void* memory) {
  allocations().erase(static_cast<const char*>(memory));
  std::free(memory);
}

bool exists(int device) { return device >= 0 && static_cast<unsigned>(device) < card().count; }

cudaError_t launch(const cudaLaunchConfig_t& config, const void* handle, void** arguments) {
  ptx::Grid& grid = launch_kernel(handle);
  const ptx::Kernel& kernel = grid.kernel;
  const dim3 blocks = config.gridDim;
  const dim3 threads = config.blockDim;
  const bool fits = blocks.x >= 1 && blocks.x < 1U << 31U && blocks.y >= 1 &&
                    blocks.y < 1U << 16U && threads.x >= 1 && threads.x <= kernel.most_threads &&
                    kernel.parameter_bytes <= 4096 &&
                    kernel.shared_bytes + config.dynamicSmemBytes <= 48U << 10U;
  if (!fits || threads.y != 1 || threads.z != 1 || blocks.z < 1 || blocks.z >= 1U << 16U)
    return cudaErrorInvalidConfiguration;
  ++card().launches;
  card().last_stream = config.stream;
  if (card().idle) return enqueue(config.stream, [] {});

  ptx::Launch launch{blocks.x,
                     blocks.y,
                     blocks.z,
                     threads.x,
                     config.dynamicSmemBytes,
                     std::vector<char>(kernel.parameter_bytes),
                     card().reversed != 0,
                     card().stride_of ? card().stride_of(kernel.name, blocks.x * blocks.y) : 1};
  for (const auto& [offset, size] : kernel.parameters)
    std::memcpy(&launch.parameters[offset], *arguments++, size);
  return enqueue(config.stream, [&grid, launch = std::move(launch)] {
    if (health() != cudaSuccess) return;
    const ptx::Counts counts = grid.run(launch, allocations());
    if (card().on_kernel) card().on_kernel(grid.kernel.name, counts);
  });
}

}  // namespace

Card& card() {
  static Card& only = *new Card([] {
    const auto read = [](const char* name, std::uint64_t& value) {
      if (const char* text = std::getenv(name)) value = std::strtoull(text, nullptr, 10);
    };
    Card initial;
    read("KICKDRIFT_STANDIN_DEVICES", initial.count);
    read("KICKDRIFT_STANDIN_MEMORY", initial.memory_bytes);
    read("KICKDRIFT_STANDIN_FAULT_AFTER", initial.fault_after);
    read("KICKDRIFT_STANDIN_BUSY", initial.busy);
    read("KICKDRIFT_STANDIN_REVERSED", initial.reversed);
    return initial;
  }());
  return only;
}

}  // namespace standin

using namespace standin;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the Toolkit's are cryptic.
extern "C" {

const char* cudaGetErrorString(cudaError_t error) {
  if (error == cudaErrorDevicesUnavailable)
    return "CUDA-capable device(s) is/are busy or unavailable";
  if (error == cudaErrorMemoryAllocation) return "out of memory";
  return error == cudaErrorIllegalAddress ? "an illegal memory access was encountered"
                                          : "the stand-in refused a call";
}

const char* cudaGetErrorName(cudaError_t error) { return cudaGetErrorString(error); }
cudaError_t cudaGetLastError() {
  return serve([] { return cudaSuccess; });
}
cudaError_t cudaPeekAtLastError() { return cudaGetLastError(); }

// Devices.

cudaError_t cudaDriverGetVersion(int* version) {
  *version = card().driver_version;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (card().driver_version < CUDART_VERSION) return cudaErrorInsufficientDriver;
  *count = static_cast<int>(card().count);
  return *count == 0 ? cudaErrorNoDevice : cudaSuccess;
}

/// It does not wait for the kernels of other threads.
cudaError_t cudaSetDevice(int device) {
  if (!exists(device)) return cudaErrorInvalidDevice;
  if (static_cast<unsigned>(device) < card().busy) return cudaErrorDevicesUnavailable;
  std::atomic_ref(card().device) = device;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (!exists(device)) return cudaErrorInvalidDevice;
  *properties = {};
  std::strcpy(properties->name, "CUDA stand-in");
  properties->totalGlobalMem = card().memory_bytes;
  properties->major = card().compute_capability / 10;
  properties->minor = card().compute_capability % 10;
  return cudaDeviceGetAttribute(&properties->multiProcessorCount, cudaDevAttrMultiProcessorCount,
                                device);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const std::map<cudaDeviceAttr, int> known{
      {cudaDevAttrClockRate, 1'980'000},
      {cudaDevAttrMultiProcessorCount, 132},
      {cudaDevAttrMaxGridDimX, std::numeric_limits<int>::max()},
      {cudaDevAttrComputeCapabilityMajor, card().compute_capability / 10},
      {cudaDevAttrComputeCapabilityMinor, card().compute_capability % 10},
      {cudaDevAttrMemoryPoolsSupported, 1},
      {cudaDevAttrSingleToDoublePrecisionPerfRatio, card().slowness_of_doubles}};
  if (!known.contains(attribute)) return cudaErrorInvalidValue;
  *value = known.at(attribute);
  return exists(device) ? cudaSuccess : cudaErrorInvalidDevice;
}

// Streams.

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return serve([&] {
    if (flags != cudaStreamNonBlocking) return cudaErrorInvalidValue;
    driver().streams[*stream = reinterpret_cast<cudaStream_t>(new char)];
    return cudaSuccess;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const std::scoped_lock turn(driver().mutex);
  if (!driver().streams.contains(stream)) return cudaErrorInvalidResourceHandle;
  ++card().synchronisations;
  drain(driver().streams[stream]);
  return health();
}

cudaError_t cudaDeviceSynchronize() {
  return serve([] {
    ++card().holdups;
    for (auto& [stream, queue] : driver().streams) drain(queue);
    return health();
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const std::scoped_lock turn(driver().mutex);
  drain(driver().streams.extract(stream).mapped());
  delete reinterpret_cast<char*>(stream);
  return health();
}

// Memory.

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return serve([&] {
    *free = free_bytes();
    *total = card().memory_bytes;
    return cudaSuccess;
  });
}

cudaError_t cudaMallocAsync(void** memory, std::size_t bytes, cudaStream_t /*stream*/) {
  return serve([&] { return allocate_on_card(memory, bytes); });
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  const std::scoped_lock turn(driver().mutex);
  driver().reserved.erase(memory);
  return enqueue(stream, [memory] { release(memory); });
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  return serve([&] {
    ++card().holdups;
    return allocate_on_card(memory, bytes);
  });
}

/// The real one may wait for the card, but does not promise to.
cudaError_t cudaFree(void* memory) {
  const std::scoped_lock turn(driver().mutex);
  ++card().holdups;
  driver().reserved.erase(memory);
  release(memory);
  return health();
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  return serve([&] {
    ++card().holdups;
    const cudaError_t status = allocate(driver().pinned, memory, bytes);
    // Kernels can reach it too.
    if (status == cudaSuccess) allocations()[static_cast<const char*>(*memory)] = bytes;
    return status;
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return serve([&] {
    ++(kind == cudaMemcpyDeviceToDevice ? card().launches : card().copies);
    if (kind != cudaMemcpyDeviceToDevice) card().copied_bytes += bytes;
    return enqueue(stream, [=] {
      require_within(to, bytes, /*is_pinned=*/kind == cudaMemcpyDeviceToHost);
      require_within(from, bytes, /*is_pinned=*/kind == cudaMemcpyHostToDevice);
      std::memcpy(to, from, bytes);
    });
  });
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  return serve([&] {
    ++card().copies;
    return enqueue(stream, [=] {
      require_within(memory, bytes, /*is_pinned=*/false);
      std::memset(memory, value, bytes);
    });
  });
}

// Kernels.

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  *attributes = {};
  attributes->ptxVersion = 75;
  return card().compute_capability < 70 ? cudaErrorNoKernelImageForDevice : cudaGetLastError();
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* /*kernel*/,
                                                                   int /*threads*/,
                                                                   std::size_t /*shared*/,
                                                                   unsigned /*flags*/) {
  *blocks = 2;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
  return serve([&] { return launch(*config, kernel, arguments); });
}

// What nvcc makes of <<<...>>>.

unsigned __cudaPushCallConfiguration(dim3 blocks, dim3 threads, std::size_t shared,
                                     cudaStream_t stream) {
  next_launch = {blocks, threads, shared, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* blocks, dim3* threads, std::size_t* shared,
                                       cudaStream_t* stream) {
  *blocks = next_launch.gridDim;
  *threads = next_launch.blockDim;
  *shared = next_launch.dynamicSmemBytes;
  *stream = next_launch.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** kernel, const void* handle) {
  *kernel = handle;
  return cudaSuccess;
}

/// Its status is not looked at, so a launch that is refused becomes a fault.
cudaError_t cudaLaunchKernel(const void* kernel, dim3 blocks, dim3 threads, void** arguments,
                             std::size_t shared, cudaStream_t stream) {
  return serve([&] {
    card().has_faulted =
        launch({blocks, threads, shared, stream}, kernel, arguments) != cudaSuccess;
    return health();
  });
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 blocks, dim3 threads, void** arguments,
                               std::size_t shared, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, blocks, threads, arguments, shared, stream);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
