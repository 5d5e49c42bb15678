#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/critical_path.hpp"
#include "kernels/backends.hpp"

namespace kickdrift {

/// The usual convention (Nyland, Harris & Prins 2007), whatever a kernel really spends.
inline constexpr int flops_per_interaction = 20;

/// What to time. An empty list stands for the default.
struct BenchPlan {
  Hardware hardware;
  std::vector<std::size_t> sizes;        ///< From 1024 up by fours, for as long as a step is quick.
  std::vector<Precision> precisions;     ///< All three, or `single` for `nested`.
  std::vector<std::string> integrators;  ///< `leapfrog` and `nested`.
  bool every_shape = false;              ///< On a GPU, try `candidate_shapes` too.
};

/// Over several timed batches.
struct Spread {
  double median = 0;
  double min = 0;
  double max = 0;
};

/// What a row of `nested` follows.
enum class BenchCluster {
  plummer,   ///< Equal masses.
  binaries,  ///< The same, half of them binaries.
  young,     ///< A real one: a mass function, binaries and stellar evolution, in the Milky Way.
};

constexpr const char* name_of(BenchCluster cluster) {
  return cluster == BenchCluster::young ? "young" : "plummer";
}

struct NestedFigures {
  BenchCluster cluster = BenchCluster::plummer;
  double seconds_per_time_unit = 0;  ///< Hénon's.
  double energy_error = 0;
  double duration = 0;  ///< The time over which that error arose.
  double binary_fraction = 0;

  /// Of the time: in the back end's sums, in its search, and in the rest, which is the host's work.
  struct Shares {
    double sums = 0;
    double search = 0;
    double groups = 0;
  } shares{};

  std::optional<WorkAndSpan> path;  ///< Of one more interval of the real cluster, on a CPU.
};

struct BenchRow {
  std::size_t n = 0;
  Precision precision = Precision::fp64;
  std::string integrator;
  bool is_baseline = false;
  std::optional<LaunchShape> shape;  ///< On a GPU.

  Spread steps_per_second;
  Spread interactions_per_second;  ///< A force evaluation counts N (N - 1).
  std::optional<double> speedup;   ///< In interactions a second, over the baseline.
  std::uint64_t memory_bytes = 0;
  double force_error = 0;            ///< The largest relative one, in a sample of stars.
  std::optional<double> team_share;  ///< Of the time, spent adding sums across processes.
  std::optional<NestedFigures> nested;
};

/// Reports each row as it is measured, and throws AccuracyError if a kernel's forces are wrong.
/// Every member of a team must call it.
void run_benchmark(const BenchPlan& plan, const std::function<void(const BenchRow&)>& report);

}  // namespace kickdrift
