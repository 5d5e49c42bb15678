#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace kickdrift {

/// All that affects an integrator's later steps, as named arrays that a file stores unconverted.
struct RestartState {
  std::string layout;  ///< Says what the arrays mean, together with `version`.
  std::int32_t version = 1;
  std::map<std::string, std::vector<double>> reals;
  std::map<std::string, std::vector<std::uint64_t>> integers;

  bool operator==(const RestartState&) const = default;
};

}  // namespace kickdrift
