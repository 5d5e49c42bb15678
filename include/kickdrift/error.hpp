#pragma once

#include <stdexcept>

namespace kickdrift {

/// The input breaks a rule. The message names the place, the value and the rule.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The machine failed: a device, a disk, or memory.
struct MachineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The result can no longer be trusted.
struct AccuracyError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace kickdrift
