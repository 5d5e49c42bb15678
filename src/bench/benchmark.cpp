#include "bench/benchmark.hpp"

#include <algorithm>
#include <map>

#include "bench/rows.hpp"
#include "check/trial_cluster.hpp"
#include "core/limits.hpp"

namespace kickdrift {
namespace {

constexpr std::size_t first_size = 1024;
constexpr std::size_t size_factor = 4;
constexpr std::size_t fewest_with_binaries = 32;

/// One kind of row, followed from size to size.
struct Series {
  Precision precision;
  std::string integrator;  ///< Empty for the baseline.
  BenchCluster cluster = BenchCluster::plummer;
  bool goes_on = true;
};

/// Baselines come first, so that the others can be held against them. A team has none: it is held
/// against a run of one process.
std::vector<Series> series_of(const BenchPlan& plan) {
  const auto chosen = [&](const std::vector<Precision>& fallback) {
    return plan.precisions.empty() ? fallback : plan.precisions;
  };
  const std::vector<Precision> fixed = chosen({precisions.begin(), precisions.end()});
  std::vector<std::string> integrators = plan.integrators;
  if (integrators.empty()) integrators = {"leapfrog", "nested"};

  std::vector<Series> series;
  const bool has_fixed = std::ranges::count(integrators, "nested") < std::ssize(integrators);
  if (has_fixed && plan.hardware.team->share().count == 1) {
    const bool on_gpu = plan.hardware.processor == Processor::cuda;
    for (const Precision each : on_gpu ? fixed : std::vector{Precision::fp64}) {
      series.push_back({each, ""});
    }
  }
  for (const std::string& integrator : integrators) {
    for (const Precision each : integrator == "nested" ? chosen({Precision::fp32}) : fixed) {
      series.push_back({each, integrator});
      if (integrator != "nested") continue;
      series.push_back({each, integrator, BenchCluster::binaries});
      series.push_back({each, integrator, BenchCluster::young});
    }
  }
  return series;
}

/// Whether the next size would still be quick. These limits fit a whole sweep into about a minute,
/// and take an A100 to 2^20 stars.
bool can_grow(const BenchRow& row, Processor processor) {
  constexpr double growth = size_factor * size_factor;
  constexpr double longest_time_unit = 60;
  const double longest_step = processor == Processor::cuda ? 4 : 3;
  return row.nested ? growth * row.nested->seconds_per_time_unit < longest_time_unit
                    : growth / row.steps_per_second.median < longest_step;
}

void time_one_size(const BenchPlan& plan, std::size_t n, std::vector<Series>& all_series,
                   const std::function<void(const BenchRow&)>& report) {
  const Particles stars = trial_cluster(n);
  const Processor processor = plan.hardware.processor;
  std::map<Precision, double> baselines;
  const auto time_and_compare = [&](const Hardware& hardware, const Series& series) {
    BenchRow row = time_fixed_steps(hardware, stars, series.precision, series.integrator);
    const auto baseline =
        baselines.find(processor == Processor::cuda ? series.precision : Precision::fp64);
    if (baseline != baselines.end()) {
      row.speedup = row.interactions_per_second.median / baseline->second;
    }
    return row;
  };

  for (Series& series : all_series) {
    if (!series.goes_on || (series.cluster != BenchCluster::plummer && n < fewest_with_binaries))
      continue;
    const BenchRow row = series.integrator.empty()
                             ? time_baseline(plan.hardware, stars, series.precision)
                         : series.integrator == "nested"
                             ? time_nested(plan.hardware, n, series.cluster, series.precision)
                             : time_and_compare(plan.hardware, series);
    if (row.is_baseline) baselines[row.precision] = row.interactions_per_second.median;
    series.goes_on = !plan.sizes.empty() || can_grow(row, processor);
    report(row);

    if (!plan.every_shape || !row.shape || row.is_baseline || row.nested) continue;
    for (Hardware reshaped = plan.hardware; const LaunchShape& shape : candidate_shapes(n)) {
      reshaped.shape = shape;
      if (shape != row.shape) report(time_and_compare(reshaped, series));
    }
  }
}

}  // namespace

void run_benchmark(const BenchPlan& plan, const std::function<void(const BenchRow&)>& report) {
  std::vector<Series> series = series_of(plan);
  for (const std::size_t n : plan.sizes) time_one_size(plan, n, series, report);
  if (!plan.sizes.empty()) return;
  for (std::size_t n = first_size; n <= limits::stars; n *= size_factor) {
    if (std::ranges::none_of(series, &Series::goes_on)) return;
    time_one_size(plan, n, series, report);
  }
}

}  // namespace kickdrift
