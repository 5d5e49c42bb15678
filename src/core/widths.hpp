// How wide the bodies of `nested` are, as both processors compile it.
#pragma once

#include "core/close_pairs.hpp"
#include "core/thresholds.hpp"

namespace kickdrift {

/// A body's width is how many times the rung's radius its own is. A pair's is the mean of its two.
/// Those that are heavy, fast or have lately made errors are wider, and so pay for their own
/// accuracy: the rough part of their force falls to rungs with shorter steps.
struct WidthRule {
  double radius = 0;    ///< Of the top rung,
  double step = 0;      ///< and its longest.
  double heavy_gm = 0;  ///< The most that has the width 1.
  double crossing = 0;  ///< The least time in which a body may cross its radius.
  double typical_gm = 0;
  double length = 0;  ///< Of the cluster.

  /// `position` and `velocity` are from the cluster's middle.
  KD_HOST_DEVICE double of(double gm, Vec3 position, Vec3 velocity, int doublings) const {
    double width = 1;
    while (width * width * width * heavy_gm < gm) width *= 2;
    // The error of sampling a passage goes as the mass, over the fifth power of the steps.
    const double load = gm > 2 * typical_gm ? gm / (2 * typical_gm) : 1;
    const double way2 = norm_squared(crossing * velocity) / (radius * radius);
    if (load * load * (way2 * way2) * (way2 * way2) * way2 > 1) {
      // In the tails, neighbours are fast together.
      const double reach = (load > 1 ? std::pow(load, 0.2) : 1) * crossing * norm(velocity);
      const double range = 2 * length + reach;
      if (closest_approach_squared(position, step * velocity) < range * range) {
        while ((width + 1) * radius < 2 * reach) width *= 2;
      }
    }
    if (doublings == 0) return width;
    return std::fmax(width, std::fmin(thresholds::widest, width * (1 << doublings)));
  }
};

/// How far a body must search for the pairs of the rungs from one of `radius` down.
struct ReachRule {
  double radius = 0;
  double listed_radius = 0;
  double disturbed_per_size = 0;  ///< The distance at which a light body disturbs an orbit.
  double length = 0;

  KD_HOST_DEVICE double of(double size, double width) const {
    const double own = width == 1 ? listed_radius : (width + 1) * radius - listed_radius;
    const double twice_disturbed = 2 * size * disturbed_per_size;
    const double for_orbit = (twice_disturbed < length ? twice_disturbed : length) - listed_radius;
    return thresholds::search_margin * (own < for_orbit ? for_orbit : own) / 2;
  }
};

}  // namespace kickdrift
