#include "kernels/cuda/courier.cuh"

#include <algorithm>
#include <bit>

#include "kernels/cuda/jobs.cuh"

namespace kickdrift::gpu {
namespace {

constexpr std::size_t alignment = 16;
constexpr std::size_t smallest_tray = std::size_t{1} << 16U;

void enqueue_copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction) {
  check(cudaMemcpyAsync(to, from, bytes, direction, Stream::current()), "copying");
}

/// Between a tray and its twin. In a shared launch the card reads or writes the pinned one itself.
struct CopyTray : ForEach {
  struct alignas(alignment) Piece {
    std::uint64_t words[2];
  };

  Piece* to;
  const Piece* from;
  std::size_t count;
  cudaMemcpyKind direction;

  __device__ void operator()() const {
    if (item_index() < count) to[item_index()] = from[item_index()];
  }

  void start_alone(cudaStream_t stream) const {
    check(cudaMemcpyAsync(to, from, count * alignment, direction, stream), "copying");
  }
};

}  // namespace

Trays::Piece Trays::take(std::size_t bytes) {
  bytes = (bytes + alignment - 1) / alignment * alignment;
  if (trays_.empty() || trays_.back().used + bytes > trays_.back().size) {
    const std::size_t size =
        std::bit_ceil(std::max(bytes + (trays_.empty() ? 0 : trays_.back().size), smallest_tray));
    Pinned on_host = make_pinned(size);
    DeviceVector<char> on_card;
    // Gaps, and room that no kernel fills, are copied too.
    if (mirrored_) cleared(room_for(size, on_card));
    Tray& tray = trays_.emplace_back();
    tray.on_host = std::move(on_host);
    tray.on_card.swap(on_card);
    tray.size = size;
  }
  Tray& tray = trays_.back();
  const std::size_t first = tray.used;
  tray.used += bytes;
  return {tray.on_host.get() + first, mirrored_ ? tray.on_card.data().get() + first : nullptr};
}

void Trays::copy_new_pieces(cudaMemcpyKind direction) {
  for (Tray& tray : trays_) {
    if (tray.copied == tray.used) continue;
    char* from = tray.on_host.get() + tray.copied;
    char* to = tray.on_card.data().get() + tray.copied;
    if (direction == cudaMemcpyDeviceToHost) std::swap(from, to);
    const std::size_t count = (tray.used - tray.copied) / alignment;
    add_job_for_each(count, CopyTray{{},
                                     reinterpret_cast<CopyTray::Piece*>(to),
                                     reinterpret_cast<const CopyTray::Piece*>(from),
                                     count,
                                     direction});
    tray.copied = tray.used;
  }
}

void Trays::clear() {
  if (trays_.empty()) return;
  while (trays_.size() > 1) trays_.pop_front();
  trays_.back().used = trays_.back().copied = 0;
}

std::size_t Trays::memory_bytes() const {
  return trays_.empty() ? 0 : trays_.back().on_card.size();
}

void Courier::send_bytes(std::span<const std::byte> from, void* to) {
  if (from.empty()) return;
  char* const staged = for_arrays_.take(from.size()).on_host;
  std::memcpy(staged, from.data(), from.size());
  enqueue_copy(to, staged, from.size(), cudaMemcpyHostToDevice);
}

void Courier::fetch_bytes(const void* from, std::span<std::byte> to) {
  if (to.empty()) return;
  char* const staged = for_arrays_.take(to.size()).on_host;
  enqueue_copy(staged, from, to.size(), cudaMemcpyDeviceToHost);
  deliveries_.push_back({to.data(), staged, to.size()});
}

void Courier::wait() {
  to_host_.copy_new_pieces(cudaMemcpyDeviceToHost);
  stream_.wait();
  for (const auto& [to, from, bytes] : deliveries_) std::memcpy(to, from, bytes);
  deliveries_.clear();
  for (Trays* trays : {&to_card_, &to_host_, &for_arrays_}) trays->clear();
}

}  // namespace kickdrift::gpu
