#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

// Plain values on their way to the other processes of a run. One function that calls `carry` on
// each of them serves to pack them and to unpack them.
namespace kickdrift::ladder {

class Packer {
 public:
  static constexpr bool unpacks = false;

  explicit Packer(std::vector<std::byte>& bytes) : bytes_(bytes) {}
  Packer(const Packer&) = delete;
  ~Packer() { bytes_.resize(used_); }

  template <class... Values>
  void carry(const Values&... values) {
    static_assert((std::is_trivially_copyable_v<Values> && ...));
    const std::size_t needed = used_ + (sizeof(Values) + ...);
    if (needed > bytes_.size()) bytes_.resize(needed + needed / 8);
    ((std::memcpy(&bytes_[used_], &values, sizeof values), used_ += sizeof values), ...);
  }

 private:
  std::vector<std::byte>& bytes_;
  std::size_t used_ = 0;
};

class Unpacker {
 public:
  static constexpr bool unpacks = true;

  explicit Unpacker(const std::byte* bytes) : next_(bytes) {}

  template <class... Values>
  void carry(Values&... values) {
    ((std::memcpy(&values, next_, sizeof values), next_ += sizeof values), ...);
  }

  void skip(std::size_t bytes) { next_ += bytes; }

 private:
  const std::byte* next_;
};

template <class Parcel, class List>
void carry_size(Parcel& parcel, List& list) {
  std::size_t size = list.size();
  parcel.carry(size);
  list.resize(size);
}

template <class Parcel, class List>
void carry_list(Parcel& parcel, List& list) {
  carry_size(parcel, list);
  for (auto& each : list) parcel.carry(each);
}

}  // namespace kickdrift::ladder
