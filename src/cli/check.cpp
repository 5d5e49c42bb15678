#include <fmt/core.h>

#include "check/checks.hpp"
#include "cli/commands.hpp"
#include "kickdrift/error.hpp"

namespace kickdrift::cli {

void check_command(const Options& options, const Machine& machine) {
  std::vector<Machine> subjects{machine};
  if (options.backend == "auto" && machine.hardware.processor == Processor::cuda) {
    subjects.push_back({{.team = machine.hardware.team}, machine.threads});
  }
  int checks = 0;
  int failures = 0;
  for (const Machine& subject : subjects) {
    print_result(subject.description() + '\n');
    run_checks(subject.hardware, [&](const Finding& finding) {
      ++checks;
      if (!finding.passed()) ++failures;
      if (options.quiet && finding.passed()) return;
      print_result(fmt::format("  {:<6} {:<11} {:<46} {:8.1e}, limit {:.1e}\n",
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
