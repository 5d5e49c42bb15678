#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/cuda/device.hpp"

namespace kickdrift::gpu {

struct Grid {
  dim3 blocks;
  int threads = 0;
  std::size_t shared_bytes = 0;
};

/// A row of the table that a shared launch reads. `Work` is what each thread does.
template <class Work>
struct alignas(16) Job {
  Work work;
  unsigned columns;  ///< Of its blocks. The launch may have more.
};

/// One kind of work.
struct JobKind {
  /// Queues one `Job` by itself.
  void (*start_alone)(const void* job, const Grid& grid, cudaStream_t stream);
  /// The kernel that takes a table of them, with a layer of blocks for each.
  const void* shared_kernel;
  std::size_t bytes;
};

/// The work that a run has asked for since it last waited, and that is yet to be queued.
class JobList {
 public:
  void add(const JobKind& kind, const Grid& grid, const void* job);
  bool empty() const { return entries_.empty(); }
  void clear();

  /// Queues them one by one, and clears the list.
  void start_alone(cudaStream_t stream);

 private:
  friend class JobTable;

  struct Entry {
    const JobKind* kind;
    Grid grid;
    std::size_t place;  ///< Among the blocks.
  };
  struct alignas(16) Block {
    char bytes[16];
  };

  std::vector<Entry> entries_;
  std::vector<Block> blocks_;
};

/// The lists of several runs as a few launches, in which each list keeps its order.
class JobTable {
 public:
  /// Returns the bytes of the table, which is to be copied to the card.
  std::span<const char> plan(std::span<const JobList* const> lists);

  void start(const char* on_card, cudaStream_t stream) const;

 private:
  struct Launch {
    const void* kernel;
    Grid grid;
    std::size_t first_byte;
  };

  std::vector<Launch> launches_;
  std::vector<char> bytes_;
  std::vector<std::size_t> next_;  ///< Of each list.
};

void start_kernel(const void* kernel, const Grid& grid, void** arguments, cudaStream_t stream);

}  // namespace kickdrift::gpu
