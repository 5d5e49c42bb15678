#pragma once

#include <span>
#include <string>

#include "bench/benchmark.hpp"

// The benchmark as text. docs/performance.md describes the columns and the keys.
namespace kickdrift {

/// Where the rows were measured.
struct BenchSetting {
  Processor processor = Processor::cpu;
  HardwareInfo hardware;
  int threads = 1;
  int processes = 1;
  std::string version;
  std::string build;
};

BenchSetting setting_of(const Hardware& hardware);

/// These three end in a line break.
std::string table_head(const BenchSetting& setting);
std::string table_row(const BenchSetting& setting, const BenchRow& row);
std::string to_json(const BenchSetting& setting, std::span<const BenchRow> rows);

}  // namespace kickdrift
