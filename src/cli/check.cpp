#include <fmt/core.h>

#include "check/checks.hpp"
#include "cli/commands.hpp"
#include "kickdrift/error.hpp"
#include "run/field_trial.hpp"

namespace kickdrift::cli {

namespace {

/// The chosen hardware, and all that the flags leave open besides. It says which GPUs it leaves
/// out.
std::vector<Machine> subjects_of(const Options& options, const Machine& chosen) {
  std::vector<Machine> subjects{chosen};
  const Hardware& first = chosen.hardware;
  if (first.processor == Processor::cpu || options.device) return subjects;
  for (int device = 0; device < cuda_device_count() && first.team->share().count == 1; ++device) {
    if (device == first.device) continue;
    const Hardware other{Processor::cuda, device};
    if (const std::optional<std::string> fault = why_unusable(other)) {
      print_message("warning: ", *fault + "; it is not checked");
    } else {
      subjects.push_back({other, chosen.threads});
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
    const auto report = [&](const Finding& finding) {
      ++checks;
      if (!finding.passed()) ++failures;
      if (options.quiet && finding.passed()) return;
      print_result(fmt::format("  {:<6} {:<15} {:<32} {:8.1e}, limit {:.1e}\n",
                               finding.passed() ? "ok" : "FAILED", finding.subject, finding.measure,
                               finding.value, finding.limit));
    };
    run_checks(subject.hardware, report);
    if (subject.hardware.processor == Processor::cuda) {
      report({"galaxy", "pc from the CPU's stars", miss_in_galaxy(subject.hardware), 1e-10});
    }
  }
  if (failures > 0) {
    throw MachineError(
        fmt::format("{} of {} checks failed; do not trust runs made here", failures, checks));
  }
  if (!machine.why_no_gpu.empty() && cuda_device_count() > 0) {
    throw MachineError(fmt::format(
        "no GPU could be checked: {}. The CPU passed, and --backend cpu checks it alone",
        machine.why_no_gpu));
  }
  print_result(fmt::format("All {} checks passed\n", checks));
}

}  // namespace kickdrift::cli
