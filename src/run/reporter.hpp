#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace kickdrift {

struct Setup;

/// How far a run has come. Times are on the user's clock.
struct RunStatus {
  double time = 0;
  double steps = 0;               ///< The same, in steps of `run.dt` from the start.
  std::uint64_t steps_taken = 0;  ///< Of whatever length.
  std::uint64_t snapshots = 0;
  std::uint64_t events = 0;
  double energy_error = 0;  ///< At the last output.
  double largest_energy_error = 0;
  double crossing_time = 0;  ///< Of the members at the last output, up to a factor, or 0.
  bool finished = false;

  /// If `run.stop_at_bound_fraction` has ended the run: the census since which it has been so.
  std::optional<double> dissolved_at;

  /// As run/dissolution_time.hpp has it, once a run's folder has been left.
  std::optional<double> dissolution_time;
  std::string arrival;  ///< Likewise, as run/arrival.hpp describes it.
};

/// Where a run's words go, since it never prints.
class Reporter {
 public:
  virtual ~Reporter() = default;

  virtual void note(std::string_view text) = 0;
  virtual void warning(std::string_view text) = 0;

  /// The share of the stars that have been brought to `stellar_evolution.age`.
  virtual void ageing(double /*done*/) {}

  /// Called once before the first step, and then many times a second.
  virtual void begin(const Setup& setup, const std::filesystem::path& folder) = 0;
  virtual void progress(const RunStatus& status) = 0;
};

}  // namespace kickdrift
