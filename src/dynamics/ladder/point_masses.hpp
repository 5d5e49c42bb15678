#pragma once

#include <vector>

#include "core/forest.hpp"

namespace kickdrift::ladder {

/// Masses as columns, so that their potential is summed by vectors.
class PointMasses {
 public:
  std::size_t size() const { return gm_.size(); }

  void resize(std::size_t count) {
    for (std::vector<double>* column : {&gm_, &x_, &y_, &z_}) column->resize(count);
  }

  void set(std::size_t k, double gm, Vec3 position) {
    gm_[k] = gm;
    x_[k] = position.x;
    y_[k] = position.y;
    z_[k] = position.z;
  }

  /// Of those from `first` up to `end`. One that has no mass may be at the point itself.
  [[gnu::target_clones("avx2", "default")]] double potential_at(const Point& point,
                                                                std::size_t first,
                                                                std::size_t end) const;

 private:
  std::vector<double> gm_, x_, y_, z_;
};

}  // namespace kickdrift::ladder
