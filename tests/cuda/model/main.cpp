// Usage: model_gpu SCENARIO [KEY=VALUE]...
//
// Runs a scenario on the stand-in as `kickdrift run` would on a card, with one thread and no files,
// and prints what was counted after its first output. scripts/model-gpu turns that into seconds.
//
// The stand-in's work drives the host's data out of the caches, as a card's would not. So the host
// is timed on repeats of the run, in which no kernel runs and each copy brings what it did before.
#include <fmt/core.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "kernel_times.hpp"
#include "kernels/reference.hpp"
#include "run/run.hpp"
#include "scenario/built_in.hpp"

namespace {

using namespace kickdrift;
using model::kernel_times;
using standin::card;

/// The host's own time on some work.
template <class Work>
double host_seconds_of(const Work& work) {
  const double start = standin::thread_seconds() - card().seconds_inside;
  work();
  return standin::thread_seconds() - card().seconds_inside - start;
}

std::vector<std::string> downloads;
std::size_t replayed = 0;

void record(std::string& bytes) { downloads.push_back(bytes); }
void replay(std::string& bytes) { bytes = downloads.at(replayed++); }

struct Pass {
  RunStatus status;
  Tuning tuning;
  standin::Card counts;
  model::KernelTimes kernels;
  double host_seconds = 0;
  double overrun = 1;  ///< A run steps on to the end of its last interval, which the guard checks.
};

Pass take_pass(const Setup& setup, const standin::Card& new_card) {
  card() = new_card;
  std::optional<Run> run;
  const double starting = host_seconds_of([&] { run.emplace(setup, Hardware{Processor::cuda}); });
  Output output = run->advance(0).value();

  card() = new_card;
  kernel_times() = {};
  double seconds = host_seconds_of([&] {
    while (!run->finished()) {
      if (std::optional<Output> next = run->advance(1)) output = std::move(*next);
      run->take_events();
    }
  });

  // A short run stands for a part of a long one. That has hardly any of the work of an output, but
  // its share of a census, which takes no longer than the start did after checking its forces.
  constexpr double intervals_per_census = 8;
  const Sample& last = output.sample;
  const Gravity& gravity = setup.settings.gravity;
  const RunStatus status = run->status();
  const double intervals = std::ceil(status.steps / last.tuning.interval);
  const double census =
      starting - host_seconds_of([&] {
        compare_with_reference(last.stars, gravity, last.stars.velocity, /*sample=*/32);
      });
  seconds -= host_seconds_of([&] { measure(last.stars, last.potential, gravity); });
  seconds += std::fmod(intervals / intervals_per_census, 1) * census;
  return {status,         last.tuning, card(),
          kernel_times(), seconds,     intervals * last.tuning.interval / status.steps};
}

/// The median of a few repeats.
double time_host(const Setup& setup, const Pass& first) {
  std::array<double, 5> seconds{};
  for (double& each : seconds) {
    replayed = 0;
    const Pass repeat = take_pass(setup, {.idle = true, .on_download = replay});
    if (repeat.status.energy_error != first.status.energy_error) {
      throw std::logic_error("the repeat of the run took another course");
    }
    each = repeat.host_seconds;
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

nlohmann::ordered_json count(const Document& document) {
  const Setup setup = set_up(document, {Processor::cuda});
  const auto book = [](const standin::KernelWork& work) {
    kernel_times().others += model::seconds_of(work);
  };
  const Pass pass = take_pass(setup, {.on_kernel = book, .on_download = record});
  const double duration = setup.units.run.from_clock(pass.status.time - setup.timeline.start);
  return {{"duration", pass.overrun * duration / setup.units.henon.time()},
          {"steps", pass.overrun * pass.status.steps_taken},
          {"split_radius", pass.tuning.split_radius},
          {"dense_rungs", pass.tuning.dense_rungs},
          {"precision", name_of(pass.tuning.precision)},
          {"energy_error", pass.status.largest_energy_error},
          {"launches", pass.counts.launches},
          {"copies", pass.counts.copies},
          {"waits", pass.counts.synchronisations},
          {"bytes", pass.counts.copied_bytes},
          {"host_seconds", time_host(setup, pass)},
          {"sum_seconds", pass.kernels.sums},
          {"other_kernel_seconds", pass.kernels.others}};
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: model_gpu SCENARIO [KEY=VALUE]...");
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  const std::vector<std::string> settings(argv + 2, argv + argc);
  fmt::print("{}\n", count(open_scenario(argv[1]).with(settings)).dump());
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
