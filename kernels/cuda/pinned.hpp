#pragma once

#include <cstddef>
#include <memory>

namespace kickdrift::gpu {

struct KeepPinned {
  void operator()(char* memory) const;
  std::size_t bytes = 0;
};

/// Host memory that the card can copy from and to while the host goes on. No copy may be queued
/// when it is let go.
using Pinned = std::unique_ptr<char, KeepPinned>;

/// Pinning and freeing hold up every stream, so what is let go is kept for the next who asks for
/// that size.
Pinned make_pinned(std::size_t bytes);

}  // namespace kickdrift::gpu
