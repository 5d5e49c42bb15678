#include <fmt/core.h>

#include "check/checks.hpp"
#include "cli/commands.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift::cli {

namespace {

/// The chosen hardware, and all that the flags leave open besides.
std::vector<Machine> subjects_of(const Options& options, const Machine& chosen) {
  std::vector<Machine> subjects{chosen};
  const Hardware& first = chosen.hardware;
  if (first.processor == Processor::cpu || options.device) return subjects;
  if (first.team->share().count == 1) {
    for (int device = 1; device < cuda_device_count(); ++device) {
      const Hardware other{Processor::cuda, device};
      if (!why_unusable(other)) subjects.push_back({other, chosen.threads});
    }
  }
  if (options.backend == "auto") subjects.push_back({{.team = first.team}, chosen.threads});
  return subjects;
}

}  // namespace

void check_command(const Options& options, const Machine& machine) {
  int checks = 0;
  int failures = 0;
  for (const Machine& subject : subjects_of(options, machine)) {
    print_result(subject.description() + '\n');
    run_checks(subject.hardware, [&](const Finding& finding) {
      ++checks;
      if (!finding.passed()) ++failures;
      if (options.quiet && finding.passed()) return;
      print_result(fmt::format("  {:<6} {:<15} {:<32} {:8.1e}, limit {:.1e}\n",
                               finding.passed() ? "ok" : "FAILED", finding.subject, finding.measure,
                               finding.value, finding.limit));
    });
  }
  if (failures > 0) {
    throw MachineError(
        fmt::format("{} of {} checks failed; do not trust runs made here", failures, checks));
  }
  print_result(fmt::format("All {} checks passed\n", checks));
}

}  // namespace kickdrift::cli
