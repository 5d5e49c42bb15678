#include "kernels/cuda/row_sorter.cuh"

#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <thrust/system/cuda/error.h>
#include <thrust/system_error.h>

namespace kickdrift::gpu {
namespace {

/// Thrust's sort asks for one block of memory.
struct ScratchAllocator {
  using value_type = char;

  char* allocate(std::size_t bytes) const { return scratch->resize(bytes).data(); }
  void deallocate(char* /*memory*/, std::size_t /*bytes*/) const {}

  DeviceArray<char>* scratch;
};

}  // namespace

void enqueue_sort(Keyed rows, DeviceArray<char>& scratch) {
  ScratchAllocator allocator{&scratch};
  try {
    thrust::stable_sort_by_key(thrust::cuda::par_nosync(allocator).on(Stream::current()),
                               rows.keys.data(), rows.keys.data() + rows.keys.size(),
                               rows.values.data());
  } catch (const thrust::system_error& error) {
    check(static_cast<cudaError_t>(error.code().value()), "starting a sort");
  }
}

}  // namespace kickdrift::gpu
