#pragma once

#include <array>
#include <exception>
#include <stdexcept>

#include "core/team.hpp"

// The first process of a team does all the writing.
namespace kickdrift {

inline bool is_leader(const Team& team) { return team.share().index == 0; }

/// Whether `condition` holds in any process. All of them must ask.
inline bool anyone(Team& team, bool condition) {
  std::array count{condition ? 1.0 : 0.0};
  team.sum(count);
  return count[0] > 0;
}

/// The leader does `work` while the others wait. If it throws, so do they.
template <class Work>
void on_leader(Team& team, const Work& work) {
  std::exception_ptr failure;
  try {
    if (is_leader(team)) work();
  } catch (...) {
    failure = std::current_exception();
  }
  if (!anyone(team, failure != nullptr)) return;
  if (failure) std::rethrow_exception(failure);
  throw std::runtime_error("the first process failed");
}

}  // namespace kickdrift
