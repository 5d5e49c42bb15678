#include "kernels/cuda/jobs.hpp"

#include <algorithm>
#include <cstring>

namespace kickdrift::gpu {

void start_kernel(const void* kernel, const Grid& grid, void** arguments, cudaStream_t stream) {
  cudaLaunchConfig_t config{};
  config.gridDim = grid.blocks;
  config.blockDim = dim3(grid.threads);
  config.dynamicSmemBytes = grid.shared_bytes;
  config.stream = stream;
  check(cudaLaunchKernelExC(&config, kernel, arguments), "starting a kernel");
}

void JobList::add(const JobKind& kind, const Grid& grid, const void* job) {
  const std::size_t place = blocks_.size();
  blocks_.resize(place + kind.bytes / sizeof(Block));
  std::memcpy(&blocks_[place], job, kind.bytes);
  entries_.push_back({&kind, grid, place});
}

void JobList::clear() {
  entries_.clear();
  blocks_.clear();
}

void JobList::start_alone(cudaStream_t stream) {
  try {
    for (const Entry& entry : entries_)
      entry.kind->start_alone(&blocks_[entry.place], entry.grid, stream);
  } catch (...) {
    clear();
    throw;
  }
  clear();
}

// The list with the most left leads, so that the copies with which all lists end go together.
std::span<const char> JobTable::plan(std::span<const JobList* const> lists) {
  launches_.clear();
  bytes_.clear();
  next_.assign(lists.size(), 0);
  const auto left_in = [&](std::size_t k) { return lists[k]->entries_.size() - next_[k]; };
  for (;;) {
    std::size_t longest = 0;
    for (std::size_t k = 1; k < lists.size(); ++k)
      longest = left_in(k) > left_in(longest) ? k : longest;
    if (left_in(longest) == 0) return bytes_;

    const JobList::Entry lead = lists[longest]->entries_[next_[longest]];
    Launch launch{lead.kind->shared_kernel, lead.grid, bytes_.size()};
    launch.grid.blocks.z = 0;
    for (std::size_t k = 0; k < lists.size(); ++k) {
      if (left_in(k) == 0) continue;
      const auto& [kind, grid, place] = lists[k]->entries_[next_[k]];
      if (kind != lead.kind || grid.blocks.y != lead.grid.blocks.y ||
          grid.threads != lead.grid.threads)
        continue;
      const char* const job = lists[k]->blocks_[place].bytes;
      bytes_.insert(bytes_.end(), job, job + kind->bytes);
      launch.grid.blocks.x = std::max(launch.grid.blocks.x, grid.blocks.x);
      ++launch.grid.blocks.z;
      ++next_[k];
    }
    launches_.push_back(launch);
  }
}

void JobTable::start(const char* on_card, cudaStream_t stream) const {
  for (const Launch& launch : launches_) {
    const char* jobs = on_card + launch.first_byte;
    void* arguments[]{static_cast<void*>(&jobs)};
    start_kernel(launch.kernel, launch.grid, arguments, stream);
  }
}

}  // namespace kickdrift::gpu
