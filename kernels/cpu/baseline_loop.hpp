#pragma once

namespace kickdrift::cpu {

/// Separate arrays of `n` numbers, and room for 3 `n` accelerations.
struct BaselineArrays {
  const double* x;
  const double* y;
  const double* z;
  const double* mass;
  double* acceleration;
  int n;
};

/// The direct sum as anyone would first write it, for benchmarks to beat: a double loop on one
/// thread, which the compiler vectorises for this machine. The softening must not be zero.
void baseline_loop(const BaselineArrays& stars, double softening);

}  // namespace kickdrift::cpu
