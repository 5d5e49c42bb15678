#pragma once

#include "io/events_file.hpp"
#include "io/snapshot.hpp"
#include "run/run.hpp"

// A run's outputs, as its files hold them.
namespace kickdrift {

/// The first column of diagnostics.csv, for a time on the user's clock.
double time_in_nbody(const UnitSystem& units, double time);

std::vector<Column> diagnostics_row(const Setup& setup, const Output& output, double energy_error);
std::vector<Cell> cells_of(std::span<const Column> row);
EventColumns event_columns(const Setup& setup);

/// Fills in what all the snapshots of a run share.
void describe_run(const Setup& setup, Snapshot& snapshot);

/// It has no index or restart state yet, and nothing of what the next function adds.
Snapshot snapshot_of(const Setup& setup, Output output);

/// Adds what is too dear for every output: the field at each star, and any further clusters.
void add_surroundings(Snapshot& snapshot, const Diagnostics& measured, const Gravity& gravity);

StellarColumns stellar_columns(const Setup& setup, const Particles& stars,
                               std::span<const Life> lives, double time);

}  // namespace kickdrift
