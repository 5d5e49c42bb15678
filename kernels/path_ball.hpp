#pragma once

#include <cmath>
#include <cstdint>

#include "core/close_pairs.hpp"

// The search for close pairs wraps each star's path in a ball, and tests exactly only those whose
// balls overlap. Both processors find them through the boxes round runs of stars.
namespace kickdrift {

/// A ball round all that a star reaches on a straight path. Two stars whose balls do not overlap
/// cannot come close, even with the rounding of floats.
struct alignas(16) PathBall {
  float x;
  float y;
  float z;
  float radius;

  KD_HOST_DEVICE bool overlaps(const PathBall& other) const {
    const float dx = other.x - x;
    const float dy = other.y - y;
    const float dz = other.z - z;
    const float reach = other.radius + radius;
    return dx * dx + dy * dy + dz * dz <= reach * reach;
  }
};

/// Balls are taken in the cluster's own frame, and in units that no float overflows in.
struct SearchFrame {
  Vec3 centre;
  Vec3 velocity;
  double scale;

  KD_HOST_DEVICE static SearchFrame at(Vec3 centre, Vec3 velocity, double scale) {
    if (std::isfinite(norm_squared(centre) + norm_squared(velocity))) {
      return {centre, velocity, scale};
    }
    return {{}, {}, scale};
  }
};

/// Stars that move in straight lines for a while. `Span` is a view of the processor's memory.
template <template <class> class Span>
struct Paths {
  Span<const Vec3> position;
  Span<const Vec3> velocity;
  Span<const double> reach;
  Span<const double> mass;
  double duration;

  KD_HOST_DEVICE PathBall ball(std::size_t row, const SearchFrame& frame) const {
    constexpr double rounding_margin = 1e-6;
    const Vec3 half_way = (duration / 2) * (velocity.data()[row] - frame.velocity);
    const Vec3 middle = frame.scale * (position.data()[row] - frame.centre + half_way);
    const double exact = frame.scale * (reach.data()[row] + norm(half_way));
    const double size = exact + std::abs(middle.x) + std::abs(middle.y) + std::abs(middle.z);
    return {static_cast<float>(middle.x), static_cast<float>(middle.y),
            static_cast<float>(middle.z), static_cast<float>(exact + rounding_margin * size)};
  }

  /// The exact test, for two stars whose balls overlap.
  KD_HOST_DEVICE bool meet(std::uint32_t a, std::uint32_t b) const {
    return (mass.data()[a] > 0 || mass.data()[b] > 0) && come_close(star(a), star(b), duration);
  }

  KD_HOST_DEVICE Path star(std::uint32_t row) const {
    return {position.data()[row], velocity.data()[row], reach.data()[row]};
  }
};

}  // namespace kickdrift
