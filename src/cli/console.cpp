#include "cli/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cli/banner.hpp"
#include "cli/print.hpp"
#include "run/leader.hpp"

namespace kickdrift::cli {
namespace {

std::string rate_text(const RunStatus& from, const RunStatus& to, double seconds) {
  const auto steps =
      static_cast<double>(std::max(to.steps_taken, from.steps_taken) - from.steps_taken);
  const double steps_per_second = steps / seconds;
  return fmt::format("{:.{}f} steps/s", steps_per_second, steps_per_second < 10 ? 2 : 0);
}

}  // namespace

std::string duration_text(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.1f} s", seconds);
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
  if (seconds < 172800) return fmt::format("{:.1f} h", seconds / 3600);
  return fmt::format("{:.3g} days", seconds / 86400);
}

ProgressLine::ProgressLine() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

bool ProgressLine::is_due(double elapsed) const {
  // A log gets a line every second at first, and every ten minutes in the end.
  return elapsed >= shown_at_ + (is_terminal_ ? 0.1 : std::clamp(shown_at_ / 5, 1.0, 600.0));
}

void ProgressLine::show(double elapsed, double done, std::string_view details) {
  constexpr int bar_width = 10;  // The whole line then fits 80 columns.
  const int filled = static_cast<int>(done * bar_width);
  const std::string line = fmt::format("{:3.0f}%  {}", std::floor(100 * done), details);
  print_aside(is_terminal_ ? fmt::format("\r{:█<{}}{:░<{}} {}\033[K", "", filled, "",
                                         bar_width - filled, line)
                           : line + '\n');
  shows_bar_ = is_terminal_;
  shown_at_ = elapsed;
}

void ProgressLine::clear() {
  if (std::exchange(shows_bar_, false)) print_aside("\r\033[K");
}

Console::Console(const Options& options, const Machine& machine)
    : machine_(machine), is_quiet_(options.quiet) {}

std::string Console::clock(double time) const {
  return fmt::format("{:.6g}{}", time, units_.clock_label());
}

void Console::note(std::string_view text) {
  line_.clear();
  if (!is_quiet_ && is_leader(*machine_.hardware.team)) print_message("", text);
}

void Console::warning(std::string_view text) {
  line_.clear();
  if (is_leader(*machine_.hardware.team)) print_message("warning: ", text);
}

void Console::ageing(double done) {
  const double elapsed = seconds();
  if (is_quiet_ || !is_leader(*machine_.hardware.team) || elapsed < 1 || !line_.is_due(elapsed))
    return;
  line_.show(elapsed, done, "ageing the stars");
}

void Console::begin(const Setup& setup, const std::filesystem::path& folder) {
  units_ = setup.units.run;
  timeline_ = setup.timeline;
  if (const auto relaxation_time = setup.units.relaxation_time;
      relaxation_time && setup.settings.integrator->is_collisional) {
    time_left_ =
        TimeLeft(units_.to_clock(*relaxation_time) / std::abs(timeline_.end - timeline_.start));
  }
  if (!is_quiet_) print_aside(banner(setup, machine_, folder));
}

void Console::progress(const RunStatus& status) {
  const Mark now{seconds(), status};
  if (!first_) first_ = recent_ = newer_ = now;
  const double elapsed = now.seconds - first_->seconds;
  if (now.seconds - newer_.seconds > std::max(5.0, elapsed / 20))
    recent_ = std::exchange(newer_, now);
  const double steps = std::abs(timeline_.end - timeline_.start) / timeline_.dt;
  const double done = status.finished ? 1 : std::clamp(status.steps / steps, 0.0, 1.0);
  time_left_.note(now.seconds, done, status.crossing_time);
  if (is_quiet_ || (!line_.is_due(elapsed) && !status.finished)) return;

  std::string details =
      fmt::format("t {:.4g}{}  dE {:+.1e}", status.time, units_.clock_label(), status.energy_error);
  if (const std::optional<double> left = time_left_.seconds()) {
    details += fmt::format("  {}  {} left",
                           rate_text(recent_.status, status, now.seconds - recent_.seconds),
                           duration_text(*left));
  }
  line_.show(elapsed, done, details);
}

void Console::summarise(const RunStatus& status, const std::filesystem::path& folder) {
  line_.clear();
  if (!first_ || is_quiet_) return;
  const double elapsed = seconds() - first_->seconds;
  if (status.dissolved_at) {
    print_result(
        fmt::format("The cluster has dissolved: its bound mass fell under "
                    "run.stop_at_bound_fraction at t = {}\n",
                    clock(status.dissolution_time.value_or(*status.dissolved_at))));
  }
  print_result(status.arrival);
  print_result(fmt::format(
      "{} at t = {} after {} steps, in {} ({})\n"
      "Energy error {:.2e}, and {:.2e} at most\n"
      "{} snapshot{}, diagnostics.csv and {} event{} in {}\n",
      status.finished ? "Finished" : "Stopped", clock(status.time), status.steps_taken,
      duration_text(seconds()), rate_text(first_->status, status, elapsed), status.energy_error,
      status.largest_energy_error, status.snapshots, status.snapshots == 1 ? "" : "s",
      status.events, status.events == 1 ? "" : "s", folder.string()));
}

}  // namespace kickdrift::cli
