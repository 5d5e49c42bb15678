// Parallel loops that make lists, or write to places that other indices share. Each gives what the
// plain loop would, and keeps its memory from call to call.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "core/parallel.hpp"

namespace kickdrift {

/// A vector that one thread fills while others fill its neighbours.
template <class T>
struct alignas(64) OwnList : std::vector<T> {};

/// Calls `visit(index)` for the indices of a range that pass the `test`, in order. It takes no
/// branch on each outcome, which for pairs and bodies is as good as random.
template <class Test, class Visit>
void for_each_where(std::size_t first, std::size_t end, const Test& test, const Visit& visit) {
  for (constexpr std::size_t bits = 64; first < end; first += bits) {
    std::uint64_t passed = 0;
    for (std::size_t k = 0; k < std::min(bits, end - first); ++k)
      passed |= std::uint64_t{test(first + k)} << k;
    for (; passed != 0; passed &= passed - 1) visit(first + std::countr_zero(passed));
  }
}

/// Lists what a loop finds, in the order of its indices.
template <class T>
class Collector {
 public:
  /// `find(index, found)` appends to `found`. The first `kept` entries of `list` stay.
  template <class Find>
  void collect(std::size_t count, std::size_t grain, std::vector<T>& list, const Find& find,
               std::size_t kept = 0) {
    collect_ranges(count, grain, list, kept,
                   [&](std::size_t first, std::size_t end, std::vector<T>& found) {
                     for (std::size_t k = first; k < end; ++k) find(k, found);
                   });
  }

  /// The same for the indices that pass a `test` alone.
  template <class Test, class Find>
  void collect_where(std::size_t count, std::size_t grain, std::vector<T>& list, const Test& test,
                     const Find& find) {
    collect_ranges(count, grain, list, 0,
                   [&](std::size_t first, std::size_t end, std::vector<T>& found) {
                     for_each_where(first, end, test, [&](std::size_t k) { find(k, found); });
                   });
  }

 private:
  template <class Find>
  void collect_ranges(std::size_t count, std::size_t grain, std::vector<T>& list, std::size_t kept,
                      const Find& find) {
    const Blocks blocks(count, grain);
    if (blocks.size() == 1 || available_threads() == 1) {
      list.resize(kept);
      return find(0, count, list);
    }
    if (parts_.size() < blocks.size()) parts_.resize(blocks.size());
    blocks.for_each([&](std::size_t block, std::size_t first, std::size_t end) {
      std::vector<T>& part = parts_[block];
      part.clear();
      find(first, end, part);
    });
    std::array<std::size_t, Blocks::most + 1> starts{kept};
    for (std::size_t k = 0; k < blocks.size(); ++k) starts[k + 1] = starts[k] + parts_[k].size();
    list.resize(starts[blocks.size()]);
    const bool is_long = (list.size() - kept) * sizeof(T) > fewest_shared_bytes;
    for_each_index(blocks.size(), is_long ? 1 : Blocks::most, [&](std::size_t block) {
      std::ranges::copy(parts_[block], list.data() + starts[block]);
    });
  }

  static constexpr std::size_t fewest_shared_bytes = 100'000;

  std::vector<OwnList<T>> parts_;
};

/// Deals items to a few lists, each of which keeps their order: it counts, and then places.
class Partition {
 public:
  static constexpr std::size_t most_lists = 80;
  /// The list of an item that goes to none.
  static constexpr std::uint8_t dropped = most_lists;

  /// `list_of(index)` is under `lists`, or `dropped`.
  template <class ListOf>
  void count(std::size_t items, std::size_t grain, std::size_t lists, const ListOf& list_of) {
    blocks_ = {items, grain};
    list_count_ = lists;
    lists_.resize(items);
    starts_.resize(blocks_.size() + 1);
    blocks_.for_each([&](std::size_t block, std::size_t first, std::size_t end) {
      Counts counts;
      copy_first(lists, starts_.front(), counts);
      counts[dropped] = 0;
      for (std::size_t k = first; k < end; ++k) ++counts[lists_[k] = list_of(k)];
      copy_first(lists, counts, starts_[block + 1]);
    });
    for (std::size_t block = 1; block < blocks_.size(); ++block) {
      for (std::size_t list = 0; list < lists; ++list)
        starts_[block + 1][list] += starts_[block][list];
    }
  }

  std::uint32_t size_of(std::size_t list) const { return starts_.back()[list]; }
  std::uint8_t list_of(std::size_t item) const { return lists_[item]; }

  /// Calls `put(index, list, place)` for each item that is not dropped.
  template <class Put>
  void place(const Put& put) const {
    blocks_.for_each([&](std::size_t block, std::size_t first, std::size_t end) {
      Counts places;
      copy_first(list_count_, starts_[block], places);
      for_each_where(
          first, end, [&](std::size_t k) { return lists_[k] != dropped; },
          [&](std::size_t k) { put(k, lists_[k], places[lists_[k]]++); });
    });
  }

 private:
  using Counts = std::array<std::uint32_t, most_lists + 1>;

  /// Most calls have few lists and few items, and would spend their time on copying all the counts.
  static void copy_first(std::size_t count, const Counts& from, Counts& to) {
    constexpr std::size_t few = 8;
    std::copy_n(from.begin(), few, to.begin());
    if (count > few) to = from;
  }

  Blocks blocks_;
  std::size_t list_count_ = 0;
  std::vector<std::uint8_t> lists_;
  std::vector<Counts> starts_;  ///< Of each block in each list.
};

/// Lets a loop add to what belongs to any receiver. Each gets its values in the order of the loop,
/// so a sum has the bits that it has on one thread, where the values are handed over at once.
template <class Value>
class Scatter {
 public:
  /// `send(first, end, post)` calls `post(receiver, value)`, which leads to `receive(receiver,
  /// value)`. It must read nothing that this writes.
  template <class Send, class Receive>
  void run(std::size_t count, std::size_t grain, std::size_t receivers, const Send& send,
           const Receive& receive) {
    const Blocks blocks(count, grain);
    const std::size_t districts = blocks.size() == 1 ? 1 : districts_for(available_threads());
    if (districts == 1) return send(std::size_t{0}, count, receive);

    if (boxes_.size() < blocks.size() * districts) boxes_.resize(blocks.size() * districts);
    const std::uint64_t per_receiver = (std::uint64_t{districts} << 32U) / receivers;
    blocks.for_each([&](std::size_t block, std::size_t first, std::size_t end) {
      OwnList<Letter>* const boxes = &boxes_[block * districts];
      for (std::size_t district = 0; district < districts; ++district) boxes[district].clear();
      send(first, end, [&](std::uint32_t receiver, const Value& value) {
        boxes[receiver * per_receiver >> 32U].push_back({value, receiver});
      });
    });
    for_each_index(districts, 1, [&](std::size_t district) {
      for (std::size_t block = 0; block < blocks.size(); ++block) {
        for (const Letter& letter : boxes_[block * districts + district]) {
          receive(letter.receiver, letter.value);
        }
      }
    });
  }

 private:
  static std::size_t districts_for(std::size_t threads) {
    return threads <= 2 ? threads : std::min<std::size_t>(2 * threads, 64);
  }

  struct Letter {
    Value value;
    std::uint32_t receiver;
  };

  std::vector<OwnList<Letter>> boxes_;  ///< For each block, and each range of receivers.
};

}  // namespace kickdrift
