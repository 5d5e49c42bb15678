#include "run/live_run.hpp"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/stopwatch.hpp"
#include "io/run_folder.hpp"
#include "io/star_file.hpp"
#include "kernels/cores.hpp"
#include "run/advice.hpp"
#include "run/faster_processor.hpp"

namespace kickdrift {
namespace {

/// Seconds between two questions whether to stop. Python may keep each waiting for 5 ms.
constexpr double patience = 0.05;

/// An edit that makes the stars' energy so many times larger sets a new scale for its error.
constexpr double outgrown_scale = 4;

constexpr const char* frozen_name = "state.hdf5";

Hardware offered_by(const Placement& placement) {
  const std::string& backend = placement.backend;
  if (backend != "auto" && backend != "cuda" && backend != "cpu") {
    throw InputError(fmt::format("backend is \"{}\", but must be auto, cuda or cpu", backend));
  }
  if (placement.device.value_or(0) < 0) throw InputError("device cannot be negative");
  if (backend == "cpu") {
    if (placement.device) throw InputError("device names a GPU, but backend is cpu");
    return {};
  }
  if (backend == "auto" && !placement.device) {
    return {.processor = Processor::cuda, .device = Hardware::any_device, .is_automatic = true};
  }
  Hardware gpu{Processor::cuda, placement.device ? *placement.device : first_usable_gpu()};
  if (const std::optional<std::string> fault = why_unusable(gpu)) {
    throw MachineError("the cuda back end cannot be used: " + *fault);
  }
  return gpu;
}

/// What `auto` takes for `count` stars. A few do not start CUDA, which would be lost to any process
/// that is forked from this one.
Hardware chosen_for(std::size_t count, std::vector<std::string>& warnings) {
  Hardware gpu{.processor = Processor::cuda, .is_automatic = true};
  if (should_take_cpu(gpu, count)) return {};
  gpu.device = first_usable_gpu();
  const std::optional<std::string> fault = why_unusable(gpu);
  if (!fault) return gpu;
  if (has_gpu_driver()) warnings.push_back("this runs on the CPU, as " + *fault);
  return {};
}

int threads_for(const Placement& placement) {
  const int cores = tbb::this_task_arena::max_concurrency();
  const int threads = placement.threads.value_or(usable_cores());
  if (threads < 1) throw InputError(fmt::format("threads is {}, but must be positive", threads));
  return std::min(threads, cores);
}

struct WarningList final : Reporter {
  void note(std::string_view /*text*/) override {}
  void warning(std::string_view text) override { warnings.emplace_back(text); }
  void begin(const Setup& /*setup*/, const std::filesystem::path& /*folder*/) override {}
  void progress(const RunStatus& /*status*/) override {}

  std::vector<std::string> warnings;
};

}  // namespace

struct LiveRun::Threads : tbb::task_arena {
  using task_arena::task_arena;
};

LiveRun::LiveRun(const Document& document, const Placement& placement, const Snapshot* stars,
                 const UserForce& force)
    : threads_(std::make_unique<Threads>(threads_for(placement))) {
  Hardware hardware = offered_by(placement);
  if (stars != nullptr) require_whole_columns(stars->stars);
  threads_->execute([&] {
    Setup first = set_up_live(document, stars, hardware, [&](std::size_t count) {
      if (hardware.is_automatic) hardware = chosen_for(count, warnings_);
      return hardware;
    });
    first.force = force;
    run_.emplace(std::move(first), hardware);
    pause_at(run_->advance(0).value());
  });
  WarningList advice;
  advise_on_settings(setup(), run_->hardware(), advice);
  std::ranges::move(advice.warnings, std::back_inserter(warnings_));
}

LiveRun::LiveRun(const std::filesystem::path& frozen, const Placement& placement,
                 const UserForce& force)
    : threads_(std::make_unique<Threads>(threads_for(placement))) {
  const Snapshot state = read_snapshot(frozen / frozen_name, Reading::everything);
  Hardware hardware = offered_by(placement);
  if (hardware.is_automatic) hardware = chosen_for(state.stars.size(), warnings_);
  Pause pause = read_pause(state.restart.value().integrator);
  Sample& sample = pause.sample;
  sample.stars.component_names = state.stars.component_names;
  threads_->execute([&] {
    Setup again = set_up_again(Document(state.scenario, "the scenario", frozen), state);
    again.force = force;
    if (again.population) again.population->revive(sample.lives, sample.stars.mass);
    run_.emplace(std::move(again), hardware, state.restart);
    Diagnostics measured =
        measure(sample.stars, sample.potential, setup().settings.gravity.at(sample.clock),
                sample.tails.is_detached);
    pause_at({setup().timeline.snapshot_at(state.time),
              std::move(sample),
              std::move(measured),
              {pause.miss_distance, pause.miss_speed}});
  });
  events_ = std::move(pause.log);
  largest_id_ = pause.largest_id;
  has_dissolved_ = run_->status().dissolved_at.has_value();
}

LiveRun::~LiveRun() = default;

void LiveRun::pause_at(Output output) {
  const Events events = run_->take_events();
  restart_ = run_->restart();
  now_ = std::move(output);
  events_.insert(events_.end(), events.begin(), events.end());
  largest_id_ = std::max(largest_id_, std::ranges::max(stars().ids));
}

void LiveRun::attempt(const std::function<void()>& work) {
  const double energy_scale = setup().energy_scale;
  try {
    threads_->execute(work);
  } catch (const MachineError&) {
    warnings_ = take_warnings();
    scale_to_renew_ = energy_scale;
    throw;
  } catch (...) {
    warnings_ = take_warnings();
    if (setup().energy_scale != energy_scale) run_->rescale(energy_scale);
    run_->resume(restart_);
    throw;
  }
}

/// A back end that has failed is not used again. A new one waits until it is needed, since the
/// card may have no room for it before.
void LiveRun::recover() {
  if (!scale_to_renew_) return;
  threads_->execute([&] { run_->renew(restart_, *scale_to_renew_); });
  scale_to_renew_.reset();
}

Snapshot LiveRun::snapshot() const {
  Snapshot snapshot = snapshot_of(setup(), now_);
  threads_->execute([&] {
    add_surroundings(snapshot, now_.diagnostics, setup().settings.gravity.at(now_.sample.clock));
  });
  return snapshot;
}

bool LiveRun::advance(const std::function<bool()>& must_stop) {
  std::optional<OutputTime> next = setup().timeline.after(time());
  while (next && !next->snapshot) next = setup().timeline.after(next->time);
  return next && !has_dissolved_ && advance_to(next->time, must_stop);
}

bool LiveRun::advance_to(double time, const std::function<bool()>& must_stop) {
  const Timeline& timeline = setup().timeline;
  const char* unit = setup().units.run.clock_label();
  if (!std::isfinite(time)) throw InputError(fmt::format("time is {}, but must be finite", time));
  if (timeline.precedes(time, now_.when.time)) {
    throw InputError(fmt::format(
        "time is {0:g}{2}, but the simulation is at {1:g}{2} and cannot turn back; it runs toward "
        "run.end",
        time, now_.when.time, unit));
  }
  if (!timeline.precedes(now_.when.time, time)) return true;
  if (!has_dissolved_) {
    recover();
    if (timeline.direction() * (time - timeline.end) > 0) {
      const bool has_warned = immortal_stars(setup()).has_value();
      run_->extend(time);
      if (auto warning = has_warned ? std::nullopt : immortal_stars(setup()))
        warnings_.push_back(std::move(*warning));
    }
    attempt([&] {
      run_->aim_at(time);
      if (std::optional<Output> output = step_to_aim(must_stop)) pause_at(std::move(*output));
    });
    has_dissolved_ = run_->status().dissolved_at.has_value();
  }
  if (has_dissolved_) {
    warnings_.push_back(fmt::format(
        "the cluster has dissolved, so run.stop_at_bound_fraction has ended the run at {:g}{}",
        now_.when.time, unit));
  }
  return now_.when.time == time;
}

std::optional<Output> LiveRun::step_to_aim(const std::function<bool()>& must_stop) {
  const bool steps_cost_alike = !setup().settings.integrator->is_collisional;
  std::uint64_t batch = 1;
  for (Stopwatch since_question;;) {
    const Stopwatch since_batch;
    if (std::optional<Output> output = run_->advance(batch)) return output;
    if (steps_cost_alike && since_batch.seconds() < patience / 10) batch *= 2;
    if (!must_stop || since_question.seconds() < patience) continue;
    if (must_stop()) return run_->settle();
    since_question = {};
  }
}

std::vector<std::string> LiveRun::take_warnings() {
  std::vector<std::string> warnings = std::exchange(warnings_, {});
  std::ranges::move(run_->take_warnings(), std::back_inserter(warnings));
  return warnings;
}

std::vector<std::uint64_t> LiveRun::new_ids(std::size_t count) const {
  if (std::numeric_limits<std::uint64_t>::max() - largest_id_ < count) {
    throw InputError("there are not enough IDs left above the largest that a star has had");
  }
  std::vector<std::uint64_t> ids(count);
  std::iota(ids.begin(), ids.end(), largest_id_ + 1);
  return ids;
}

/// A run that starts with a few stars must not hold a whole cluster to their tolerance.
std::optional<double> LiveRun::new_energy_scale(const Particles& edited) const {
  if (total_mass(edited) <= total_mass(stars())) return std::nullopt;
  const Gravity gravity = setup().settings.gravity.at(now_.sample.clock);
  const double scale = measure_stars(edited, gravity, {}).scales.energy_scale;
  const bool had_none = count_massive(stars()) < 2;
  const bool is_due = had_none || scale > outgrown_scale * setup().energy_scale;
  return is_due && std::isfinite(scale) ? std::optional(scale) : std::nullopt;
}

void LiveRun::edit(const std::function<Changes(const Editor&)>& ask) {
  const Changes changes = ask(Editor(setup(), now_));
  if (!changes.alters_stars()) return;
  State edited = static_cast<const State&>(now_.sample);
  apply(changes, setup().settings.gravity.constant, edited);
  validate_stars(edited.stars, "after this change", setup().settings.gravity.softening != 0);
  recover();
  attempt([&] {
    const std::optional<double> scale = new_energy_scale(edited.stars);
    if (!scale) return pause_at(run_->amend(now_, changes));
    Output rescaled = now_;
    rescaled.sample.tuning.energy_scale = *scale;
    run_->rescale(*scale);
    pause_at(run_->amend(rescaled, changes));
  });
}

void LiveRun::save(const std::filesystem::path& path, bool overwrite) const {
  const bool is_file = path.extension() == ".hdf5" || path.extension() == ".h5";
  Snapshot state = snapshot();
  state.restart = restart_;
  Ledger& ledger = state.restart->ledger;
  ledger.snapshots = 1;
  ledger.outputs = is_file ? 0 : 1;
  ledger.events = is_file ? 0 : events_.size();

  const auto refuse = [&](std::string_view fault) {
    throw InputError(fmt::format("{} {}", path.string(), fault));
  };
  if (path.empty()) throw InputError("the path is empty");
  if (is_file) {
    if (exists(path) && !overwrite) refuse("exists; ask for overwrite to replace it");
    if (exists(path) && (!is_regular_file(path) || kind_of_file(path) != FileKind::snapshot)) {
      refuse("is in the way, and is not a snapshot; move it, or choose another name");
    }
    write_snapshot(path, state);
    return keep_files(path.parent_path(), setup().settings.field_files);
  }
  RunFolder folder(path);
  folder.require_free(/*overwrite=*/true);
  folder.lock();
  if (!overwrite && !folder.files().empty()) {
    refuse("already holds a run; ask for overwrite to replace it");
  }
  const RunFolder draft = folder.begin_replacement();
  try {
    draft.write_scenario(setup().scenario, setup().settings.field_files);
    LogFile rows(draft.diagnostics(), "nan");
    rows.append(cells_of(diagnostics()));
    rows.sync();
    EventsFile log(draft.events(), event_columns(setup()));
    log.append(events_);
    log.append(open_events());
    log.sync();
    write_snapshot(draft.snapshot(0), state);
  } catch (...) {
    folder.remove_temporaries();
    throw;
  }
  folder.commit_replacement();
}

void LiveRun::freeze(const std::filesystem::path& folder) const {
  Snapshot state = snapshot();
  add_pause({now_.sample, events_, largest_id_, now_.miss.distance, now_.miss.speed},
            state.restart.emplace(restart_).integrator);
  write_snapshot(folder / frozen_name, state);
  keep_files(folder, setup().settings.field_files);
}

}  // namespace kickdrift
