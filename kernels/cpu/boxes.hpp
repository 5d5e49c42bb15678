#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace kickdrift::cpu {

/// The least box along the axes that holds some points.
struct Box {
  using Point = std::array<float, 3>;
  static constexpr float far = std::numeric_limits<float>::infinity();

  Point low{far, far, far};
  Point high{-far, -far, -far};

  void hold(const Point& point) {
    for (int c = 0; c < 3; ++c) {
      low[c] = std::min(low[c], point[c]);
      high[c] = std::max(high[c], point[c]);
    }
  }

  void hold(const Box& other) {
    for (int c = 0; c < 3; ++c) {
      low[c] = std::min(low[c], other.low[c]);
      high[c] = std::max(high[c], other.high[c]);
    }
  }

  bool overlaps(const Box& other) const {
    int apart = 0;
    for (int c = 0; c < 3; ++c) apart += int{low[c] > other.high[c]} + int{other.low[c] > high[c]};
    return apart == 0;
  }

  /// Widens it to hold the doubles that its points were rounded from.
  void allow_for_rounding() {
    for (int c = 0; c < 3; ++c) {
      low[c] -= 2e-7F * std::abs(low[c]);
      high[c] += 2e-7F * std::abs(high[c]);
    }
  }

  int longest_axis() const {
    const Point size{high[0] - low[0], high[1] - low[1], high[2] - low[2]};
    return static_cast<int>(std::ranges::max_element(size) - size.begin());
  }

  /// No point of this box is nearer to one of the other.
  float gap_squared(const Box& other) const {
    float sum = 0;
    for (int c = 0; c < 3; ++c) {
      const float gap = std::max(std::max(low[c] - other.high[c], other.low[c] - high[c]), 0.0F);
      sum += gap * gap;
    }
    return sum;
  }
};

/// The boxes of a tile's granules, laid out so that a loop over them is vectorised.
struct TileBoxes {
  static constexpr int most = 32;

  std::array<std::array<float, most>, 3> low{};
  std::array<std::array<float, most>, 3> high{};

  void set(int granule, const Box& box) {
    for (int c = 0; c < 3; ++c) {
      low[c][granule] = box.low[c];
      high[c][granule] = box.high[c];
    }
  }
  Box operator[](int granule) const {
    return {{low[0][granule], low[1][granule], low[2][granule]},
            {high[0][granule], high[1][granule], high[2][granule]}};
  }
};

}  // namespace kickdrift::cpu
