#pragma once

#include <algorithm>
#include <cstddef>
#include <ctime>
#include <functional>
#include <utility>
#include <vector>

namespace kickdrift {

/// Does the part of a loop from `first` up to `end`.
using RangeWork = std::function<void(std::size_t first, std::size_t end)>;

/// The processor time that this thread has used, which other programs do not add to.
inline double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

/// All the processor time of a computation, and that of its longest chain of dependent pieces.
struct WorkAndSpan {
  double work = 0;
  double span = 0;

  double serial_share() const { return span / work; }
  /// What a scheduler that leaves no thread idle needs at most (Brent 1974).
  double seconds_on(int threads) const {
    return threads == 1 ? work : span + (work - span) / threads;
  }
};

/// Measures how far a computation could be shared, with one core. While it lives, this thread takes
/// every piece of its parallel loops itself, as they are cut for many threads, and times each.
class CriticalPath {
 public:
  /// The loops are cut for so many.
  static constexpr int threads = 16;
  /// Taken to start and to join them, once for each loop.
  static constexpr double seconds_per_loop = 5e-6;

  /// Whatever interrupts a piece is likely to land on the path. So if the very same computation is
  /// repeated with the same `pieces`, each counts with the least time that it has taken.
  explicit CriticalPath(std::vector<float>* pieces = nullptr) : pieces_(pieces) {
    constexpr int readings = 256;
    const double first = thread_seconds();
    for (int k = 0; k < readings; ++k) last_reading_ = thread_seconds();
    seconds_per_reading_ = (last_reading_ - first) / readings;
    active = this;
  }
  CriticalPath(const CriticalPath&) = delete;
  ~CriticalPath() { active = nullptr; }

  WorkAndSpan so_far() {
    const double work = now();
    return {work, work - aside_};
  }

  /// Runs a loop in pieces of `grain`.
  [[gnu::noinline]] void time(std::size_t count, std::size_t grain, const RangeWork& work) {
    const double aside = aside_;
    const double begun = now();
    double last = begun;
    double longest = 0;
    for (std::size_t first = 0; first < count; first += grain) {
      aside_ = 0;
      work(first, std::min(first + grain, count));
      const double before = std::exchange(last, now());
      longest = std::max(longest, last - before - aside_);
    }
    aside_ = aside + (last - begun) - longest - seconds_per_loop;
  }

  /// Leaves some seconds out of both the work and the span: a model has others for them.
  void leave_out(double seconds) { last_reading_ += seconds; }

  static inline thread_local CriticalPath* active = nullptr;

 private:
  double now() {
    const double before = std::exchange(last_reading_, thread_seconds());
    const auto seconds = static_cast<float>(last_reading_ - before - seconds_per_reading_);
    if (pieces_ == nullptr) return work_ += seconds;
    if (next_piece_ == pieces_->size()) pieces_->push_back(seconds);
    float& least = (*pieces_)[next_piece_++];
    return work_ += least = std::min(least, seconds);
  }

  std::vector<float>* pieces_;
  std::size_t next_piece_ = 0;
  double work_ = 0;
  double last_reading_ = 0;
  double seconds_per_reading_ = 0;
  double aside_ = 0;  ///< The work that is not on the path.
};

}  // namespace kickdrift
