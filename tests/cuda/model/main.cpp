// Usage: model_gpu cuda|cpu STEPS REPEATS SCENARIO [KEY=VALUE]...
//
// Takes so many steps of a run with the defaults of that processor, on one thread and with no
// files, and prints what was counted after its first output. The host is timed in so many repeats.
// scripts/model-gpu turns that into seconds.
#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <nlohmann/json.hpp>

#include "core/critical_path.hpp"
#include "model/backend.hpp"
#include "model/tape.hpp"
#include "run/run.hpp"
#include "scenario/built_in.hpp"

namespace {

using namespace kickdrift;
using Json = nlohmann::ordered_json;

Json json_of(const model::Cost& cost) {
  Json kernels;
  for (std::size_t k = 0; k < model::cards.size(); ++k)
    kernels[model::cards[k].name] = cost.kernel_seconds[k];
  return {{"launches", cost.launches}, {"jobs", cost.jobs},
          {"copies", cost.copies},     {"waits", cost.waits},
          {"bytes", cost.bytes},       {"host", cost.host_seconds},
          {"kernels", kernels},        {"shared_kernels", cost.shared_seconds}};
}

Json count(const Setup& setup, const Hardware& hardware, std::uint64_t steps,
           std::vector<float>& pieces) {
  Run run(setup, hardware);
  run.advance(0);
  model::books() = {};
  CriticalPath path(&pieces);
  for (std::uint64_t step = 0; step < steps; ++step) {
    run.advance(1);
    run.take_events();
  }
  const WorkAndSpan host = path.so_far();
  const RunUnits units = setup.units.run;
  const double duration = run.status().time - setup.timeline.start;
  return {{"n", setup.stars.size()},
          {"steps", steps},
          {"duration", units.from_clock(duration) / setup.units.henon.time()},
          {"clock_duration", duration},
          {"host_work", host.work},
          {"host_span", host.span},
          {"lent_bodies", model::books().lent_bodies},
          {"forces", json_of(model::books().forces)},
          {"potentials", json_of(model::books().potentials)},
          {"others", json_of(model::books().others)}};
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 5)
    throw std::invalid_argument("usage: model_gpu cuda|cpu STEPS REPEATS SCENARIO [KEY=VALUE]...");
  const Hardware hardware{std::string_view(argv[1]) == "cpu" ? Processor::cpu : Processor::cuda};
  const Document document =
      open_scenario(argv[4]).with(std::vector<std::string>(argv + 5, argv + argc));
  model::is_counting = true;
  tbb::task_arena(1).execute([&] {
    const Setup setup = set_up(document, hardware);
    std::vector<float> pieces;
    Json counts = count(setup, hardware, std::stoull(argv[2]), pieces);
    for (int repeats = std::stoi(argv[3]); repeats > 0; --repeats) {
      model::rewind_tape();
      const Json again = count(setup, hardware, std::stoull(argv[2]), pieces);
      for (const char* key : {"host_work", "host_span"}) counts[key] = again[key];
    }
    fmt::print("{}\n", counts.dump());
  });
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
