#pragma once

namespace kickdrift {

/// Since when the bound mass has been under `run.stop_at_bound_fraction`.
struct Decline {
  double fraction = 0;
  double since = 0;  ///< On the user's clock, as is the next.
  double until = 0;  ///< The run ends if it stays under for so long.
  bool is_final = false;
};

}  // namespace kickdrift
