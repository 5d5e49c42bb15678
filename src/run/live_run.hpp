#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "kickdrift/placement.hpp"
#include "run/editor.hpp"
#include "run/records.hpp"

namespace kickdrift {

/// A Run that is always paused at an output, where it can be looked at, edited and saved. The
/// Simulations of C++ and of Python both wrap it. A function that throws leaves it as it was.
class LiveRun {
 public:
  /// `stars`, if they are given, stand in for a cluster's model.
  LiveRun(const Document& document, const Placement& placement, const Snapshot* stars = nullptr,
          const UserForce& force = {});

  /// Goes on from what `freeze` wrote, with the same bits.
  LiveRun(const std::filesystem::path& frozen, const Placement& placement, const UserForce& force);
  ~LiveRun();

  /// False if it has stopped short. `must_stop`, which may be empty, is asked many times a second.
  bool advance_to(double time, const std::function<bool()>& must_stop);

  /// To the scenario's next snapshot. False if there is none, or it has stopped short.
  bool advance(const std::function<bool()>& must_stop);

  const Setup& setup() const { return run_->setup(); }
  double time() const { return now_.when.time; }
  const Particles& stars() const { return now_.sample.stars; }
  double energy_error() const { return restart_.ledger.energy_error; }
  const Output& output() const { return now_; }
  Snapshot snapshot() const;
  std::vector<Column> diagnostics() const { return diagnostics_row(setup(), now_, energy_error()); }
  const Events& events() const { return events_; }
  /// Those of the interval that the pause lies in, which are logged when it ends.
  const Events& open_events() const { return now_.sample.events; }
  std::vector<std::string> take_warnings();

  /// IDs that no star of this run has had.
  std::vector<std::uint64_t> new_ids(std::size_t count) const;
  void edit(const std::function<Changes(const Editor&)>& ask);

  /// As a run's folder, or as one snapshot if the name is an HDF5 file's.
  void save(const std::filesystem::path& path, bool overwrite) const;

  /// Writes all that it holds into an empty folder.
  void freeze(const std::filesystem::path& folder) const;

 private:
  struct Threads;

  /// Does `work` on the run's threads, and goes back to the pause if it throws.
  void attempt(const std::function<void()>& work);
  void recover();
  std::optional<Output> step_to_aim(const std::function<bool()>& must_stop);
  std::optional<double> new_energy_scale(const Particles& edited) const;
  void pause_at(Output output);

  std::unique_ptr<Threads> threads_;
  std::optional<Run> run_;
  Output now_;
  Restart restart_;  ///< From `now_`.
  Events events_;
  std::vector<std::string> warnings_;
  std::uint64_t largest_id_ = 0;
  bool has_dissolved_ = false;
  /// Once the machine has failed, until there is a new back end: the energy scale at the pause.
  std::optional<double> scale_to_renew_;
};

}  // namespace kickdrift
