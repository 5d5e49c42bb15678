#pragma once

#include "io/hdf5.hpp"
#include "io/snapshot.hpp"

// The /Restart group of a snapshot: the integrator's arrays, and the run's ledger in a subgroup.
namespace kickdrift {

void write_restart(const hdf5::Node& group, const Restart& restart);
Restart read_restart(const hdf5::Node& group);

}  // namespace kickdrift
