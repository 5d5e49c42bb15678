#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/distant_tide.hpp"

namespace kickdrift::cpu {

/// Point masses, laid out for summing their tide by vectors.
class DistantTides {
 public:
  void load(const TideUnits& units, std::span<const double> mass, std::span<const Vec3> position);

  [[gnu::target_clones("avx2", "default")]] DistantPull at(Vec3 place) const;

  std::uint64_t memory_bytes() const { return batches_.size() * sizeof(Batch); }

 private:
  static constexpr int lanes = 16;

  struct Batch {
    float x[lanes];
    float y[lanes];
    float z[lanes];
    float mass[lanes];
  };

  TideUnits units_;
  std::vector<Batch> batches_;
};

}  // namespace kickdrift::cpu
