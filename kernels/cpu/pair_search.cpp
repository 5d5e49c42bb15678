#include "kernels/cpu/pair_search.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/working_frame.hpp"

namespace kickdrift::cpu {
namespace {

constexpr std::size_t balls_per_test = 16;
constexpr std::size_t balls_per_task = 1024;
constexpr float nowhere = std::numeric_limits<float>::quiet_NaN();

/// More than the rounding of floats can take from a ball, relative to its size and coordinates.
constexpr double rounding_margin = 1e-6;

double sum_of_magnitudes(Vec3 a) { return std::abs(a.x) + std::abs(a.y) + std::abs(a.z); }

}  // namespace

PairSearch::PairSearch(const std::vector<double>& mass) {
  for (const double each : mass) massive_.push_back(each > 0);
}

std::vector<RowPair> PairSearch::find(const Paths& paths) {
  wrap(paths);
  const std::size_t n = entries_.size();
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
  std::ranges::sort(pairs, {},
                    [](RowPair pair) { return std::uint64_t{pair.first} << 32U | pair.second; });
  return pairs;
}

void PairSearch::wrap(const Paths& paths) {
  const std::size_t n = massive_.size();
  // Balls are taken in the cluster's own frame, and in units that no float overflows in.
  Vec3 centre = working_centre(paths.position);
  Vec3 bulk = working_centre(paths.velocity);
  if (!is_finite(centre + bulk)) centre = bulk = {};
  const double largest = std::ranges::max(paths.reach);
  const double scale = std::isnormal(largest) ? 1 / largest : 1;

  balls_.resize(n);
  for (std::size_t i = 0; i < n; ++i) {
    const Vec3 half_way = (paths.duration / 2) * (paths.velocity[i] - bulk);
    const Vec3 middle = scale * (paths.position[i] - centre + half_way);
    const double radius = scale * (paths.reach[i] + norm(half_way));
    const double safe = radius + rounding_margin * (radius + sum_of_magnitudes(middle));
    balls_[i] = {static_cast<float>(middle.x), static_cast<float>(middle.y),
                 static_cast<float>(middle.z), static_cast<float>(safe)};
  }
  sort_entries();

  for (auto* column : {&x_, &y_, &z_, &radius_}) column->resize(n + balls_per_test, nowhere);
  for (std::size_t k = 0; k < n; ++k) {
    const Ball& ball = balls_[entries_[k].row];
    x_[k] = ball.x;
    y_[k] = ball.y;
    z_[k] = ball.z;
    radius_[k] = ball.radius;
  }
}

void PairSearch::sort_entries() {
  while (entries_.size() < balls_.size()) {
    entries_.push_back({0, static_cast<std::uint32_t>(entries_.size())});
  }
  for (Entry& entry : entries_) {
    const float left = balls_[entry.row].x - balls_[entry.row].radius;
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

void PairSearch::sweep(const Paths& paths, std::size_t k, std::vector<RowPair>& found) const {
  const auto state = [&](std::uint32_t row) {
    return StarState{paths.position[row], paths.velocity[row], {}, paths.reach[row]};
  };
  const Ball ball{x_[k], y_[k], z_[k], radius_[k]};
  const auto overlaps = [&](std::size_t other) {
    const float dx = x_[other] - ball.x;
    const float dy = y_[other] - ball.y;
    const float dz = z_[other] - ball.z;
    const float reach = radius_[other] + ball.radius;
    return dx * dx + dy * dy + dz * dz <= reach * reach;
  };
  const float right = ball.x + ball.radius;
  for (std::size_t next = k + 1; next < entries_.size() && entries_[next].left <= right;
       next += balls_per_test) {
    int hits = 0;
#pragma GCC unroll 1  // Unrolled, the loop would not be vectorised.
    for (std::size_t lane = 0; lane < balls_per_test; ++lane) hits += overlaps(next + lane);
    for (std::size_t other = next; hits > 0; ++other) {
      if (!overlaps(other)) continue;
      --hits;
      const auto [first, second] = std::minmax(entries_[k].row, entries_[other].row);
      if (!massive_[first] && !massive_[second]) continue;
      if (come_close(state(first), state(second), paths.duration)) found.push_back({first, second});
    }
  }
}

std::uint64_t PairSearch::memory_bytes() const {
  return entries_.size() * (sizeof(Entry) + 2 * sizeof(Ball));
}

}  // namespace kickdrift::cpu
