#pragma once

#include <functional>
#include <memory>

#include "core/team.hpp"

// How the program starts and ends: alone in solo.cpp, or as one of MPI's ranks in mpi.cpp.
namespace kickdrift::launch {

struct Place {
  std::shared_ptr<Team> team = std::make_shared<Team>();
  int rank_on_node = 0;
  int ranks_on_node = 1;
};

/// Comes before all else.
Place start(int& argc, char**& argv);

/// Comes after all else, and returns the exit code that all the processes share. If any failed,
/// just one of them calls `print_error`. It never waits long for one that is stuck: it ends them
/// all.
int finish(int exit_code, const std::function<void()>& print_error);

}  // namespace kickdrift::launch
