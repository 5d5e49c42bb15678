#include "kernels/cuda/pinned.hpp"

#include <map>
#include <mutex>

#include "kernels/cuda/device.hpp"

namespace kickdrift::gpu {
namespace {

struct Spares {
  std::mutex mutex;
  std::multimap<std::size_t, char*> by_size;
};

/// It is never destroyed, since a simulation may be a static object too.
Spares& spares() {
  static Spares& all = *new Spares;
  return all;
}

}  // namespace

void KeepPinned::operator()(char* memory) const {
  const std::scoped_lock lock(spares().mutex);
  spares().by_size.emplace(bytes, memory);
}

Pinned make_pinned(std::size_t bytes) {
  const std::scoped_lock lock(spares().mutex);
  if (auto spare = spares().by_size.extract(bytes)) return {spare.mapped(), {bytes}};
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes), "pinning host memory");
  return {static_cast<char*>(memory), {bytes}};
}

}  // namespace kickdrift::gpu
