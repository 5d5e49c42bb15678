#pragma once

#include <functional>
#include <string>

#include "kernels/backends.hpp"

namespace kickdrift {

/// One measured error, and the most that a sound installation gives.
struct Finding {
  std::string subject;
  std::string measure;
  double value = 0;
  double limit = 0;

  bool passed() const { return value <= limit; }
};

/// Holds one processor against the reference and against Kepler, in every precision.
void run_checks(const Hardware& hardware, const std::function<void(const Finding&)>& report);

}  // namespace kickdrift
