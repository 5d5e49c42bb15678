#pragma once

#include <vector>

#include "kernels/cuda/courier.cuh"
#include "kernels/cuda/distant_tides.cuh"
#include "kernels/cuda/field_arrays.cuh"
#include "kernels/cuda/star_kernels.cuh"
#include "kernels/cuda/whole_sum.cuh"

namespace kickdrift::gpu {

/// Where the pulls of one sum go. The field's have no room unless it has terms, or changes.
struct Pulls {
  DeviceSpan<Vec3> of_bodies;
  DeviceSpan<Vec3> tides;
  DeviceSpan<FieldPower> powers;
};

/// The sums of `nested` over bodies that are on the card, with all that depends on their masses.
class SmoothSums {
 public:
  /// `courier` must outlive it. Its owner needs `bytes_per_body` beside the sums' own.
  SmoothSums(Hardware hardware, double gravitational_constant, Precision precision,
             Courier& courier, std::uint64_t bytes_per_body)
      : hardware_(std::move(hardware)),
        constant_(gravitational_constant),
        precision_(precision),
        courier_(courier),
        bytes_per_body_(bytes_per_body) {}

  void plan(std::span<const double> mass);
  DeviceSpan<const double> mass() const { return mass_; }

  /// Only an inner shell needs the `order` of the bodies in space.
  Slabs enqueue_pairs(const Shell& shell, DeviceSpan<const Vec3> position,
                      DeviceSpan<const std::uint32_t> order);

  /// Before the courier's next dispatch. `field` may be null.
  DeviceSpan<const FieldTerm> post(const FieldView* field);
  /// Totals the `slabs`, if there are any, and takes the field whose `terms` were posted.
  static void enqueue_pulls(const Slabs& slabs, DeviceSpan<const Vec3> position,
                            const FieldView* field, DeviceSpan<const FieldTerm> terms,
                            const Pulls& pulls);

  /// Dispatches, and waits. `centre` is any point within the cluster.
  void sum_tides(DeviceSpan<const Vec3> position, Vec3 centre, std::span<const Vec3> places,
                 double nearest, std::span<DistantPull> tides);

  /// Which is free between two calls.
  DeviceVector<char>& scratch() { return scratch_; }

  std::uint64_t memory_bytes() const { return bytes_of(masses_, slabs_, scratch_); }

 private:
  Hardware hardware_;
  double constant_;
  Precision precision_;
  Courier& courier_;
  std::uint64_t bytes_per_body_;

  WorkingUnits units_;  ///< For a radius of 1.
  std::unique_ptr<PairSum> top_shell_;
  DeviceVector<double> masses_;
  DeviceVector<double> slabs_;
  DeviceVector<char> scratch_;
  DeviceSpan<const double> mass_;
  std::size_t slab_values_ = 0;
  FieldArrays arrays_;
};

}  // namespace kickdrift::gpu
