#pragma once

#include "kernels/cuda/runtime.cuh"

// Kernels that several runs can share. `Work` is called by each thread of its grid, and must not
// ask for the grid's width. It says how many threads and blocks it must leave room for.
namespace kickdrift::gpu {

template <class Work>
__global__ void __launch_bounds__(Work::most_threads, Work::least_blocks) alone(const Work work) {
  work();
}

template <class Work>
__global__ void __launch_bounds__(Work::most_threads, Work::least_blocks)
    together(const Job<Work>* __restrict__ jobs) {
  const Job<Work>& job = jobs[blockIdx.z];
  if (blockIdx.x < job.columns) job.work();
}

/// `Work` may have a better way than a kernel.
template <class Work>
void start_alone(const void* job, const Grid& grid, cudaStream_t stream) {
  const Work& work = static_cast<const Job<Work>*>(job)->work;
  if constexpr (requires { work.start_alone(stream); }) {
    work.start_alone(stream);
  } else {
    void* arguments[]{const_cast<Work*>(&work)};
    start_kernel(reinterpret_cast<const void*>(&alone<Work>), grid, arguments, stream);
  }
}

/// It is queued when the current stream is next used or waited for.
template <class Work>
void add_job(const Grid& grid, const Work& work) {
  static const JobKind kind{start_alone<Work>, reinterpret_cast<const void*>(&together<Work>),
                            sizeof(Job<Work>)};
  const Job<Work> job{work, grid.blocks.x};
  Stream::selected()->add(kind, grid, &job);
}

/// For `Work` that finds its item with `item_index`.
struct ForEach {
  static constexpr int most_threads = threads_for_each;
  static constexpr int least_blocks = 1;
};

template <class Work>
void add_job_for_each(std::size_t count, const Work& work) {
  if (count > 0) add_job(grid_for_each(count), work);
}

}  // namespace kickdrift::gpu
