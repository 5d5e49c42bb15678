#include "bench/report.hpp"

#include <fmt/core.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/version.hpp"

namespace kickdrift {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* table_columns =
    "{:>8}  {:<9} {:<12} {:>9} {:>6} {:>14} {:>8} {:>5} {:>7} {:>7} {:>11}";

double flops_of(const BenchRow& row) {
  return flops_per_interaction * row.interactions_per_second.median;
}

std::optional<double> share_of_peak(const BenchSetting& setting, const BenchRow& row) {
  const std::optional<double> peak = row.precision == Precision::fp64
                                         ? setting.hardware.peak_fp64_flops
                                         : setting.hardware.peak_fp32_flops;
  if (!peak) return std::nullopt;
  return flops_of(row) / (*peak * setting.processes);
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string remarks_on(const BenchRow& row) {
  std::string text;
  if (row.shape) text += "  " + name_of(*row.shape);
  if (row.team_share) text += "  " + percent(*row.team_share) + " of the time between processes";
  if (const auto& nested = row.nested) {
    text += fmt::format(
        "\n{:10}{}{:.3g} s per time unit ({} sums, {} search, {} groups); energy error {:.1e} in "
        "{:.2g}",
        "",
        nested->cluster == BenchCluster::young ? "a young cluster: "
        : nested->binary_fraction > 0 ? fmt::format("binary fraction {}: ", nested->binary_fraction)
                                      : "",
        nested->seconds_per_time_unit, percent(nested->shares.sums), percent(nested->shares.search),
        percent(nested->shares.groups), nested->energy_error, nested->duration);
    if (const auto& path = nested->path) {
      text += fmt::format(
          "\n{:10}serial share {:.1f}%, so {} threads are modelled to be {:.1f} times as fast as "
          "one",
          "", 100 * path->serial_share(), CriticalPath::threads,
          path->work / path->seconds_on(CriticalPath::threads));
    }
  }
  return text;
}

Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

Json json_of(const Spread& spread) {
  return {{"median", spread.median}, {"min", spread.min}, {"max", spread.max}};
}

Json json_of(const NestedFigures& nested) {
  return {{"cluster", name_of(nested.cluster)},
          {"binary_fraction", nested.binary_fraction},
          {"seconds_per_time_unit", nested.seconds_per_time_unit},
          {"energy_error", nested.energy_error},
          {"duration", nested.duration},
          {"sums_share", nested.shares.sums},
          {"search_share", nested.shares.search},
          {"groups_share", nested.shares.groups},
          {"serial_share", nested.path ? Json(nested.path->serial_share()) : Json()}};
}

Json json_of(const BenchSetting& setting, const BenchRow& row) {
  return {{"n", row.n},
          {"precision", name_of(row.precision)},
          {"integrator", row.integrator},
          {"baseline", row.is_baseline},
          {"shape", row.shape ? Json(name_of(*row.shape)) : Json()},
          {"steps_per_second", json_of(row.steps_per_second)},
          {"interactions_per_second", json_of(row.interactions_per_second)},
          {"gflops", flops_of(row) / 1e9},
          {"peak_share", or_null(share_of_peak(setting, row))},
          {"speedup", or_null(row.speedup)},
          {"memory_bytes", row.memory_bytes},
          {"force_error", row.force_error},
          {"communication_share", or_null(row.team_share)},
          {"nested", row.nested ? json_of(*row.nested) : Json()}};
}

}  // namespace

BenchSetting setting_of(const Hardware& hardware) {
  const std::size_t allowed =
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return {hardware.processor,
          describe(hardware),
          std::min<int>(tbb::this_task_arena::max_concurrency(), allowed),
          hardware.team->share().count,
          version,
          KICKDRIFT_BUILD};
}

std::string table_head(const BenchSetting& setting) {
  const HardwareInfo& hardware = setting.hardware;
  const std::string peak =
      hardware.peak_fp32_flops && hardware.peak_fp64_flops
          ? fmt::format("peak {:.0f} in fp32 and {:.0f} in fp64", *hardware.peak_fp32_flops / 1e9,
                        *hardware.peak_fp64_flops / 1e9)
          : "peak unknown";
  const char* baseline = setting.processes > 1 ? "none; compare with a run of one process"
                         : setting.processor == Processor::cuda
                             ? "the classic kernel, with one thread a star, in the same precision"
                             : "a compiler-vectorised loop in double, on one thread";
  return fmt::format(
             "hardware  {}: {} ({}); threads {}, processes {}\n"
             "build     kickdrift {}, {}\n"
             "GFLOP/s   {} operations for each of the N(N-1) interactions; {}\n"
             "baseline  {}\n\n",
             name_of(setting.processor), hardware.name, hardware.detail, setting.threads,
             setting.processes, setting.version, setting.build, flops_per_interaction, peak,
             baseline) +
         fmt::format(table_columns, "N", "precision", "integrator", "steps/s", "spread",
                     "interactions/s", "GFLOP/s", "peak", "speedup", "MB", "force error") +
         "\n";
}

std::string table_row(const BenchSetting& setting, const BenchRow& row) {
  const Spread& steps = row.steps_per_second;
  const std::optional<double> peak = share_of_peak(setting, row);
  return fmt::format(table_columns, row.n, name_of(row.precision),
                     row.is_baseline ? "(baseline)" : row.integrator,
                     steps.median < 1000 ? fmt::format("{:.4g}", steps.median)
                                         : fmt::format("{:.0f}", steps.median),
                     percent((steps.max - steps.min) / steps.median),
                     fmt::format("{:.2e}", row.interactions_per_second.median),
                     fmt::format("{:.1f}", flops_of(row) / 1e9), peak ? percent(*peak) : "-",
                     row.speedup ? fmt::format("{:.2f}", *row.speedup) : "-",
                     fmt::format("{:.1f}", row.memory_bytes / 1e6),
                     fmt::format("{:.1e}", row.force_error)) +
         remarks_on(row) + "\n";
}

std::string to_json(const BenchSetting& setting, std::span<const BenchRow> rows) {
  Json all{{"version", setting.version},
           {"build", setting.build},
           {"backend", name_of(setting.processor)},
           {"hardware", setting.hardware.name},
           {"hardware_detail", setting.hardware.detail},
           {"threads", setting.threads},
           {"processes", setting.processes},
           {"flops_per_interaction", flops_per_interaction},
           {"rows", Json::array()}};
  for (const BenchRow& row : rows) all["rows"].push_back(json_of(setting, row));
  return all.dump(2) + "\n";
}

}  // namespace kickdrift
