#include "kernels/cpu/pair_search.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "kernels/working_frame.hpp"

namespace kickdrift::cpu {
namespace {

constexpr std::size_t balls_per_test = 16;
constexpr std::size_t balls_per_task = 1024;
constexpr auto lane_bits = [] {
  std::array<unsigned, balls_per_test> bits{};
  for (std::size_t lane = 0; lane < balls_per_test; ++lane) bits[lane] = 1U << lane;
  return bits;
}();
constexpr float nowhere = std::numeric_limits<float>::quiet_NaN();

/// Parts y so that few balls lie side by side in a strip, and few are in two. The outermost strips
/// have no end.
class Strips {
 public:
  explicit Strips(std::span<const PathBall> balls) {
    std::array<float, 31> heights{};
    std::array<float, 31> radii{};
    for (std::size_t k = 0; k < heights.size(); ++k) {
      const PathBall& ball = balls[k * balls.size() / heights.size()];
      if (!std::isfinite(ball.y + ball.radius)) continue;
      heights[k] = std::abs(ball.y);
      radii[k] = ball.radius;
    }
    std::ranges::sort(heights);
    std::ranges::sort(radii);
    const float span = 6 * heights[heights.size() / 2];
    const float useful = std::min(span / (12 * radii[radii.size() / 2]), balls.size() / 512.F);
    if (!(useful >= 2 && std::isnormal(useful / span))) return;
    count_ = static_cast<std::size_t>(useful);
    per_length_ = static_cast<float>(count_) / span;
  }

  std::size_t count() const { return count_; }
  std::size_t first_of(const PathBall& ball) const { return at(ball.y - ball.radius); }
  std::size_t last_of(const PathBall& ball) const { return at(ball.y + ball.radius); }

 private:
  std::size_t at(float y) const {
    const auto count = static_cast<float>(count_);
    const float place = y * per_length_ + count / 2;
    return place > 0 ? static_cast<std::uint32_t>(std::min(place, count - 1)) : 0;
  }

  std::size_t count_ = 1;
  float per_length_ = 0;
};

}  // namespace

std::vector<RowPair> PairSearch::find(const Paths& paths) {
  wrap(paths);
  sort_entries();
  fill_strips();
  const std::size_t n = slots_.size() - balls_per_test;
  std::vector<std::vector<RowPair>> found((n + balls_per_task - 1) / balls_per_task);
  const auto run = [&](std::size_t task) {
    const std::size_t end = std::min(n, (task + 1) * balls_per_task);
    for (std::size_t k = task * balls_per_task; k < end; ++k) sweep(paths, k, found[task]);
  };
  if (found.size() == 1) {
    run(0);
  } else {
    tbb::parallel_for(std::size_t{0}, found.size(), run);
  }

  std::vector<RowPair> pairs;
  for (const auto& part : found) pairs.insert(pairs.end(), part.begin(), part.end());
  sort_pairs(pairs, balls_.size());
  return pairs;
}

void PairSearch::wrap(const Paths& paths) {
  const std::size_t n = paths.mass.size();
  const double largest = std::ranges::max(paths.reach);
  const auto frame = SearchFrame::at(working_centre(paths.position), working_centre(paths.velocity),
                                     std::isnormal(largest) ? 1 / largest : 1);
  balls_.resize(n);
  for (std::size_t i = 0; i < n; ++i) balls_[i] = paths.ball(i, frame);
}

void PairSearch::fill_strips() {
  const Strips strips(balls_);
  std::vector<std::size_t> ends(strips.count());
  for (const PathBall& ball : balls_) {
    for (std::size_t s = strips.first_of(ball); s <= strips.last_of(ball); ++s) ++ends[s];
  }
  std::size_t size = 0;
  for (std::size_t& end : ends) size += std::exchange(end, size) + balls_per_test;
  slots_.resize(size);
  for (auto* column : {&y_, &z_, &radius_}) column->resize(size);
  x_.assign(size, nowhere);
  for (const Entry& entry : entries_) {
    const PathBall& ball = balls_[entry.row];
    const std::size_t first = strips.first_of(ball);
    for (std::size_t s = first; s <= strips.last_of(ball); ++s) {
      const std::size_t k = ends[s]++;
      slots_[k] = {entry.row, s == first};
      x_[k] = ball.x;
      y_[k] = ball.y;
      z_[k] = ball.z;
      radius_[k] = ball.radius;
    }
  }
}

void PairSearch::sort_entries() {
  if (entries_.size() > balls_.size()) entries_.clear();
  while (entries_.size() < balls_.size()) {
    entries_.push_back({0, static_cast<std::uint32_t>(entries_.size())});
  }
  for (Entry& entry : entries_) {
    const float left = balls_[entry.row].left();
    entry.left = std::isnan(left) ? std::numeric_limits<float>::infinity() : left;
  }
  // Insertion is the fastest sort for as long as stars have passed only a few others.
  std::ptrdiff_t moves_left = 32 * std::ssize(entries_);
  for (std::size_t k = 1; k < entries_.size() && moves_left > 0; ++k) {
    const Entry entry = entries_[k];
    std::size_t place = k;
    for (; place > 0 && entries_[place - 1].left > entry.left; --place, --moves_left) {
      entries_[place] = entries_[place - 1];
    }
    entries_[place] = entry;
  }
  if (moves_left <= 0) std::ranges::sort(entries_, {}, &Entry::left);
}

[[gnu::target_clones("avx2", "default")]] void PairSearch::sweep(
    const Paths& paths, std::size_t k, std::vector<RowPair>& found) const {
  const auto ball_at = [&](std::size_t place) {
    return PathBall{x_[place], y_[place], z_[place], radius_[place]};
  };
  const PathBall ball = ball_at(k);
  const auto overlaps = [&](std::size_t other) { return ball.overlaps(ball_at(other)); };
  const float right = ball.right();
  for (std::size_t next = k + 1; ball_at(next).left() <= right; next += balls_per_test) {
    unsigned hits = 0;
#pragma GCC unroll 1  // Unrolled, the loop would not be vectorised.
    for (std::size_t lane = 0; lane < balls_per_test; ++lane)
      hits |= overlaps(next + lane) ? lane_bits[lane] : 0;
    for (; hits != 0; hits &= hits - 1) {
      const std::size_t other = next + std::countr_zero(hits);
      if (!slots_[k].starts_here && !slots_[other].starts_here) continue;  // They have met before.
      const auto [first, second] = std::minmax(slots_[k].row, slots_[other].row);
      if (paths.meet(first, second)) found.push_back({first, second});
    }
  }
}

std::uint64_t PairSearch::memory_bytes() const {
  return entries_.size() * (sizeof(Entry) + sizeof(PathBall)) +
         slots_.size() * (sizeof(Slot) + sizeof(PathBall));
}

}  // namespace kickdrift::cpu
