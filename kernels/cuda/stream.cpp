#include "kernels/cuda/stream.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <condition_variable>
#include <map>
#include <mutex>
#include <utility>

#include "kickdrift/error.hpp"

namespace kickdrift::gpu {
namespace {

/// A run that waits for its jobs to be done.
struct Waiter {
  const JobList* jobs;
  bool is_taken = false;
  bool is_done = false;
  std::exception_ptr error;
  std::condition_variable has_news;
};

/// Of one card.
struct Line {
  std::vector<Waiter*> waiters;
  bool is_served = false;  ///< Whether a thread is queueing jobs.
};

struct Lines {
  std::mutex mutex;
  std::map<int, Line> by_device;
};

/// It is never destroyed, since a simulation may be a static object too.
Lines& lines() {
  static Lines& all = *new Lines;
  return all;
}

template <class Work>
void unless_failed(std::exception_ptr& error, const Work& work) {
  try {
    if (!error) work();
  } catch (...) {
    error = std::current_exception();
  }
}

}  // namespace

Stream::Stream(int device, bool is_shared) : device_(device) {
  check(cudaSetDevice(device), "being selected");
  int has_pools = 0;
  check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device),
        "describing itself");
  is_pooled_ = has_pools != 0 && !is_shared;  // Not every MPI can reach a pool.
  check(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking), "making a stream");
  selected_ = this;
}

Stream::~Stream() {
  if (table_on_card_ != nullptr) free(table_on_card_);
  if (selected_ == this) selected_ = nullptr;
  handled(cudaStreamDestroy(handle_));
}

void Stream::select() const {
  check(cudaSetDevice(device_), "being selected");
  selected_ = this;
}

cudaStream_t Stream::after_jobs() const {
  is_busy_ = true;
  jobs_.start_alone(handle_);
  return handle_;
}

void Stream::wait() const {
  if (!is_busy_ && !jobs_.empty()) return wait_with_others();
  check(cudaStreamSynchronize(after_jobs()), "running its kernels");
  is_busy_ = false;
}

void Stream::wait_with_others() const {
  Waiter self{&jobs_};
  std::unique_lock lock(lines().mutex);
  Line& line = lines().by_device[device_];
  line.waiters.push_back(&self);
  self.has_news.wait(lock, [&] { return self.is_taken ? self.is_done : !line.is_served; });

  if (!self.is_taken) {
    thread_local std::vector<Waiter*> taken;
    thread_local std::vector<const JobList*> lists;
    taken.assign(line.waiters.begin(), line.waiters.end());
    line.waiters.clear();
    line.is_served = true;
    lists.clear();
    for (Waiter* each : taken) {
      each->is_taken = true;
      lists.push_back(each->jobs);
    }
    lock.unlock();
    unless_failed(self.error,
                  [&] { lists.size() == 1 ? jobs_.start_alone(handle_) : start_shared(lists); });
    lock.lock();
    line.is_served = false;
    if (!line.waiters.empty()) line.waiters.front()->has_news.notify_one();
    lock.unlock();

    // Even after an error, since what was queued uses the others' memory.
    const cudaError_t status = handled(cudaStreamSynchronize(handle_));
    unless_failed(self.error, [&] { check(status, "running its kernels"); });
    is_busy_ = false;
    lock.lock();
    for (Waiter* each : taken) {
      each->error = self.error;
      each->is_done = true;
      each->has_news.notify_one();
    }
  }
  lock.unlock();
  jobs_.clear();
  if (self.error) std::rethrow_exception(self.error);
}

void Stream::start_shared(std::span<const JobList* const> lists) const {
  const std::span<const char> bytes = table_.plan(lists);
  jobs_.clear();
  if (bytes.size() > table_room_) {
    const std::size_t room = std::bit_ceil(std::max<std::size_t>(bytes.size(), 1U << 16U));
    table_room_ = 0;
    if (table_on_card_ != nullptr) free(std::exchange(table_on_card_, nullptr));
    table_on_host_ = make_pinned(room);
    table_on_card_ = allocate(room);
    table_room_ = room;
  }
  std::ranges::copy(bytes, table_on_host_.get());
  check(cudaMemcpyAsync(table_on_card_, table_on_host_.get(), bytes.size(), cudaMemcpyHostToDevice,
                        handle_),
        "copying");
  table_.start(static_cast<const char*>(table_on_card_), handle_);
}

void* Stream::allocate(std::size_t bytes) const {
  is_busy_ = true;  // Only this stream may use the memory before it has been waited for.
  void* memory = nullptr;
  const cudaError_t status =
      is_pooled_ ? cudaMallocAsync(&memory, bytes, handle_) : cudaMalloc(&memory, bytes);
  if (handled(status) == cudaErrorMemoryAllocation) {
    throw MachineError(fmt::format(
        "the GPU has no room for {:.3g} MB more; is another program using it?", bytes / 1e6));
  }
  check(status, "reserving memory");
  return memory;
}

void Stream::free(void* memory) const noexcept {
  handled(cudaSetDevice(device_));
  std::exception_ptr ignored;
  unless_failed(ignored, [&] { after_jobs(); });
  if (!is_pooled_) drain();
  handled(is_pooled_ ? cudaFreeAsync(memory, handle_) : cudaFree(memory));
}

void Stream::drain() const noexcept {
  jobs_.clear();
  handled(cudaStreamSynchronize(handle_));
}

}  // namespace kickdrift::gpu
