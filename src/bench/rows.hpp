#pragma once

#include "bench/benchmark.hpp"

// Each times one row of the benchmark, after holding the forces against the reference.
namespace kickdrift {

BenchRow time_fixed_steps(const Hardware& hardware, const Particles& stars, Precision precision,
                          const std::string& integrator);

/// A whole run at the default settings, without its outputs.
BenchRow time_nested(Hardware hardware, std::size_t n, BenchCluster cluster, Precision precision);

/// On a GPU, leapfrog on the classic kernel. On a CPU, the plain loop alone, always in double.
BenchRow time_baseline(Hardware hardware, const Particles& stars, Precision precision);

}  // namespace kickdrift
