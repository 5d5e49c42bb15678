#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/close_pairs.hpp"
#include "core/frame.hpp"
#include "core/smooth_law.hpp"

namespace kickdrift {

/// The pull of distant masses on a point, and its gradient.
struct DistantPull {
  Vec3 pull;
  Vec3 diagonal;
  Vec3 across;  ///< xy, xz and yz.
};

/// The passes of `nested` that look at all pairs of its bodies, on some processor.
class ShellSums {
 public:
  virtual ~ShellSums() = default;

  /// Takes the masses, and sorts the points in space. The last bits of later sums depend on that
  /// order, and on nothing else that came before.
  virtual void load(std::span<const double> mass, std::span<const Vec3> position) = 0;

  /// The accelerations under one shell of the force, in which every pair is summed directly. If
  /// there is a `field` its pull is added, and its power returned.
  virtual FieldPower sum(const Shell& shell, const FieldView* field, std::span<const Vec3> position,
                         std::span<Vec3> acceleration) = 0;

  /// Every pair that will `come_close` within `duration` and of which at least one has mass, in
  /// an order that depends on the load and on nothing else that came before. A few points may
  /// reach, or travel, across the whole cluster.
  virtual void find_pairs(std::span<const Vec3> position, std::span<const Vec3> velocity,
                          std::span<const double> reach, double duration,
                          std::vector<RowPair>& pairs) = 0;

  /// On each of `places`, from all the points that are further than `nearest`. It is summed in
  /// floats.
  virtual void sum_tides(std::span<const Vec3> position, std::span<const Vec3> places,
                         double nearest, std::span<DistantPull> tides) = 0;

  /// What its arrays occupy, on the processor that holds them.
  virtual std::uint64_t memory_bytes() const = 0;
};

}  // namespace kickdrift
