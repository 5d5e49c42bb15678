#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/team.hpp"
#include "kernels/working_frame.hpp"

namespace kickdrift::cpu {

/// A symmetric, threaded sum over all pairs of a fixed set of masses.
class PairSum {
 public:
  virtual ~PairSum() = default;

  /// Writes `components_of(law)` numbers a star.
  virtual void evaluate(std::span<const Vec3> position, std::span<double> result) = 0;

  virtual std::uint64_t memory_bytes() const = 0;
};

/// A sum over one share of the pairs. The results of all the shares add up to the whole.
std::unique_ptr<PairSum> make_pair_sum(const Particles& stars, const Gravity& gravity, Law law,
                                       Precision precision, Share share);

}  // namespace kickdrift::cpu
