// Thrust's sort, on the host.
#include "kernels/cuda/row_sorter.cuh"

#include <algorithm>
#include <utility>
#include <vector>

#include "standin.hpp"

namespace kickdrift::gpu {

void enqueue_sort(Keyed rows, DeviceArray<char>& /*scratch*/) {
  // In CCCL 3.0 two kernels count the digits, each of four passes has one, and six clear memory.
  constexpr int launches = 12;
  const auto turn = standin::take_turn();
  standin::Card& card = standin::card();
  card.launches += launches;
  if (card.idle) return;

  const standin::Inside inside;
  for (int k = 0; k < launches && card.on_kernel != nullptr; ++k) {
    card.on_kernel({.slowest_thread = 1500});  // A guess, of 3 microseconds.
  }
  using Entry = std::pair<std::uint32_t, std::uint32_t>;
  std::vector<Entry> entries(rows.keys.size());
  for (std::size_t k = 0; k < entries.size(); ++k) entries[k] = {rows.keys[k], rows.values[k]};
  std::ranges::stable_sort(entries, {}, &Entry::first);
  for (std::size_t k = 0; k < entries.size(); ++k) {
    rows.keys[k] = entries[k].first;
    rows.values[k] = entries[k].second;
  }
}

}  // namespace kickdrift::gpu
