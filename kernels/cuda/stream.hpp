#pragma once

#include "kernels/cuda/device.hpp"

namespace kickdrift::gpu {

/// A queue of work on a card. Each back end has its own, which waits for no other, so the members
/// of a survey share the card freely.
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
  /// Where this thread's work goes.
  static cudaStream_t current() { return selected_->handle_; }

  void wait() const;

  void* allocate(std::size_t bytes) const;
  // These two do not throw, since they also follow a fault.
  /// Once the work that is queued is over.
  void free(void* memory) const noexcept;
  void drain() const noexcept;

 private:
  static inline thread_local const Stream* selected_ = nullptr;

  int device_;
  /// Memory from the card's pool comes and goes without holding up other streams.
  bool is_pooled_ = false;
  cudaStream_t handle_ = nullptr;
};

}  // namespace kickdrift::gpu
