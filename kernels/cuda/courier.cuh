#pragma once

#include <cstring>
#include <deque>
#include <span>
#include <vector>

#include "kernels/cuda/device_vector.cuh"
#include "kernels/cuda/pinned.hpp"

namespace kickdrift::gpu {

/// Pinned memory that is handed out piece by piece, since a queued copy may not have run yet.
class Trays {
 public:
  struct Piece {
    char* on_host;
    char* on_card;
  };

  /// If `mirrored`, each piece has a twin on the card.
  explicit Trays(bool mirrored) : mirrored_(mirrored) {}

  Piece take(std::size_t bytes);

  /// Queues one copy between the twins of all the pieces taken since the last.
  void copy_new_pieces(cudaMemcpyKind direction);

  /// Takes all the pieces back. Nothing that is queued may use them.
  void clear();

  std::size_t memory_bytes() const;

 private:
  struct Tray {
    Pinned on_host;
    DeviceVector<char> on_card;
    std::size_t size = 0;
    std::size_t used = 0;
    std::size_t copied = 0;
  };

  bool mirrored_;
  std::deque<Tray> trays_;  ///< One, unless it has run out since it was cleared.
};

/// Queues copies among the kernels, so that only `wait` stops the host. A call to the driver takes
/// as long as 100 kB do to travel, so small arrays travel together. After an error it
/// must not be used again.
class Courier {
 public:
  /// `stream` must outlive it, and be selected whenever it is used.
  explicit Courier(const Stream& stream) : stream_(stream) {}
  Courier(const Courier&) = delete;
  ~Courier() { stream_.drain(); }

  /// Where `values` will lie on the card from the next `dispatch` to the next `wait`. They may
  /// change as soon as this returns.
  template <class T>
  DeviceSpan<const T> post(std::span<const T> values) {
    if (values.empty()) return {};
    const Trays::Piece piece = to_card_.take(values.size_bytes());
    std::memcpy(piece.on_host, values.data(), values.size_bytes());
    return {reinterpret_cast<const T*>(piece.on_card), values.size()};
  }

  void dispatch() { to_card_.copy_new_pieces(cudaMemcpyHostToDevice); }

  /// Room for kernels to write in, which the next `wait` brings to `to`.
  template <class T>
  DeviceSpan<T> expect(std::span<T> to) {
    if (to.empty()) return {};
    const Trays::Piece piece = to_host_.take(to.size_bytes());
    deliveries_.push_back({to.data(), piece.on_host, to.size_bytes()});
    return {reinterpret_cast<T*>(piece.on_card), to.size()};
  }

  /// Overwrites an array on the card, with a copy of its own.
  template <class T>
  DeviceSpan<T> send(std::span<const T> values, DeviceSpan<T> to) {
    send_bytes(std::as_bytes(values), to.data());
    return to;
  }

  /// The same, making room for it.
  template <class T>
  DeviceSpan<T> send(std::span<const T> values, DeviceVector<T>& to) {
    return send(values, room_for(values.size(), to));
  }

  /// The reverse, by the end of the next `wait`.
  template <class T>
  void fetch(DeviceSpan<T> from, std::vector<T>& to) {
    to.resize(from.size());
    fetch_bytes(from.data(), std::as_writable_bytes(std::span(to)));
  }

  void wait();

  std::size_t memory_bytes() const { return to_card_.memory_bytes() + to_host_.memory_bytes(); }

 private:
  struct Delivery {
    void* to;
    const char* from;
    std::size_t bytes;
  };

  void send_bytes(std::span<const std::byte> from, void* to);
  void fetch_bytes(const void* from, std::span<std::byte> to);

  const Stream& stream_;
  Trays to_card_{/*mirrored=*/true};
  Trays to_host_{/*mirrored=*/true};
  Trays for_arrays_{/*mirrored=*/false};
  std::vector<Delivery> deliveries_;
};

}  // namespace kickdrift::gpu
