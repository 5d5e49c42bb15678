#pragma once

#include "io/run_folder.hpp"
#include "run/records.hpp"

namespace kickdrift {

/// Writes a run's rows, events, snapshots and checkpoints, in an order that a kill at any moment
/// cannot spoil: no file is published before the rows that lead up to it are on the disk.
class Recorder {
 public:
  /// `resumed` is the state that the run goes on from, if there is one.
  Recorder(Run& run, const RunFolder& folder, Team& team, std::optional<Snapshot> resumed);

  /// Writes what the run has logged since the last call.
  void log_events();

  /// The output that the run has just returned.
  void record(Output output);

  /// The state of the last output, whose energy is known to be good. Returns its time.
  double checkpoint_last_output();

  /// That state, as a snapshot.
  const Snapshot& last_output() const { return last_; }

  /// A later state, between outputs.
  void checkpoint();

  /// When the run stops: what has led to the last snapshot within an interval that has not ended.
  void log_open_events();

 private:
  void sync_rows() const;
  void write_checkpoint(const Snapshot& state);

  Run& run_;
  const Setup& setup_;
  const RunFolder& folder_;
  Team& team_;
  std::optional<LogFile> rows_;  ///< Only the leader's files are open.
  std::optional<EventsFile> events_;
  Snapshot last_;
  Events open_events_;     ///< Of the last snapshot,
  double open_since_ = 0;  ///< and the start of its interval.
};

}  // namespace kickdrift
