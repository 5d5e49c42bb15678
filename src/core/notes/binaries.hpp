#pragma once

#include <vector>

#include "core/close_pairs.hpp"
#include "core/events.hpp"

namespace kickdrift {

/// A binary that the log follows.
struct KnownBinary {
  RowPair rows;
  Elements orbit;          ///< When it was last seen undisturbed,
  Elements earlier_orbit;  ///< and one interval before that.
  bool is_hard = false;
};

/// What the log of binaries remembers.
struct BinaryNotes {
  double kt = 0;  ///< Two thirds of a member's mean kinetic energy. A hard binary is bound by more.
  std::vector<KnownBinary> binaries;
};

}  // namespace kickdrift
