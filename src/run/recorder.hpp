#pragma once

#include "io/diagnostics_file.hpp"
#include "io/run_folder.hpp"
#include "run/evolution.hpp"

namespace kickdrift {

/// Writes a run's rows, snapshots and checkpoints, in an order that a kill at any moment cannot
/// spoil: no file is published before the rows that lead up to it are on the disk.
class Recorder {
 public:
  /// `resumed` is the state that the run goes on from, if there is one.
  Recorder(const Setup& setup, const RunFolder& folder, Team& team,
           std::optional<Snapshot> resumed);

  void record(Output output, Restart restart);

  /// The state of the last output, whose energy is known to be good. Returns its time.
  double checkpoint_last_output();

  /// A later state, between outputs.
  void checkpoint(Evolution& evolution);

 private:
  void append_row(const Output& output, double energy_error);
  void write_checkpoint(const Snapshot& state);

  const Setup& setup_;
  const RunFolder& folder_;
  Team& team_;
  std::optional<DiagnosticsFile> rows_;  ///< Only the leader's is open.
  Snapshot last_;
};

/// The first column of diagnostics.csv, for a time on the user's clock.
double time_in_nbody(const UnitSystem& units, double time);

}  // namespace kickdrift
