#pragma once

#include "kernels/cuda/jobs.hpp"
#include "kernels/cuda/pinned.hpp"

namespace kickdrift::gpu {

/// A queue of work on a card. Each back end has its own, which waits for no other.
///
/// A launch takes the driver longer than a small cluster takes the card. So if several runs wait
/// for the driver with nothing but jobs, the first of them queues those of all in shared launches.
class Stream {
 public:
  /// If `is_shared`, other processes may reach its memory through MPI.
  Stream(int device, bool is_shared);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  /// The choice belongs to the calling thread, which need not be the same each time.
  void select() const;
  static const Stream* selected() { return selected_; }
  /// Where this thread's work goes, after the jobs that it has added.
  static cudaStream_t current() { return selected_->after_jobs(); }

  void add(const JobKind& kind, const Grid& grid, const void* job) const {
    jobs_.add(kind, grid, job);
  }

  void wait() const;

  void* allocate(std::size_t bytes) const;
  // These two do not throw, since they also follow a fault.
  /// Once the work that is queued is over.
  void free(void* memory) const noexcept;
  void drain() const noexcept;

 private:
  cudaStream_t after_jobs() const;
  void wait_with_others() const;
  void start_shared(std::span<const JobList* const> lists) const;

  static inline thread_local const Stream* selected_ = nullptr;

  int device_;
  /// Memory from the card's pool comes and goes without holding up other streams.
  bool is_pooled_ = false;
  cudaStream_t handle_ = nullptr;

  mutable JobList jobs_;
  mutable bool is_busy_ = false;  ///< Whether anything has been queued since the last wait.

  // Of shared launches.
  mutable JobTable table_;
  mutable Pinned table_on_host_;
  mutable void* table_on_card_ = nullptr;
  mutable std::size_t table_room_ = 0;
};

}  // namespace kickdrift::gpu
